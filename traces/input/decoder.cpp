#include "traces/input/decoder.hpp"

#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <array>
#include <bit>

#include "base/error.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {
namespace {

/// zlib, libbz2 and liblzma give their stream structures the same four members.
template <typename Stream, typename Step>
auto step_stream(Stream& stream, std::span<char>& in, std::span<char>& out, Step step) {
  stream.next_in = reinterpret_cast<decltype(stream.next_in)>(in.data());
  stream.avail_in = static_cast<unsigned>(in.size());
  stream.next_out = reinterpret_cast<decltype(stream.next_out)>(out.data());
  stream.avail_out = static_cast<unsigned>(out.size());
  const auto status = step();
  in = in.last(stream.avail_in);
  out = out.last(stream.avail_out);
  return status;
}

Decoder::State decoder_state(bool finished, bool going) {
  if (finished) return Decoder::State::finished;
  return going ? Decoder::State::going : Decoder::State::damaged;
}

class GzipDecoder final : public Decoder {
 public:
  GzipDecoder() { invariant(inflateInit2(&stream_, MAX_WBITS + 16) == Z_OK, "zlib did not start"); }
  ~GzipDecoder() override { inflateEnd(&stream_); }

  State decode(std::span<char>& in, std::span<char>& out) override {
    const int status = step_stream(stream_, in, out, [&] { return inflate(&stream_, Z_NO_FLUSH); });
    return decoder_state(status == Z_STREAM_END, status == Z_OK || status == Z_BUF_ERROR);
  }

 private:
  z_stream stream_{};
};

class Bzip2Decoder final : public Decoder {
 public:
  Bzip2Decoder() { invariant(BZ2_bzDecompressInit(&stream_, 0, 0) == BZ_OK, "libbz2 did not start"); }
  ~Bzip2Decoder() override { BZ2_bzDecompressEnd(&stream_); }

  State decode(std::span<char>& in, std::span<char>& out) override {
    const int status = step_stream(stream_, in, out, [&] { return BZ2_bzDecompress(&stream_); });
    return decoder_state(status == BZ_STREAM_END, status == BZ_OK);
  }

 private:
  bz_stream stream_{};
};

class XzDecoder final : public Decoder {
 public:
  XzDecoder() {
    invariant(lzma_stream_decoder(&stream_, max_decoder_memory, 0) == LZMA_OK, "liblzma did not start");
  }
  ~XzDecoder() override { lzma_end(&stream_); }

  State decode(std::span<char>& in, std::span<char>& out) override {
    const lzma_ret status = step_stream(stream_, in, out, [&] { return lzma_code(&stream_, LZMA_RUN); });
    if (status == LZMA_MEMLIMIT_ERROR) return State::too_large;
    return decoder_state(status == LZMA_STREAM_END, status == LZMA_OK || status == LZMA_BUF_ERROR);
  }

 private:
  lzma_stream stream_{};
};

class ZstdDecoder final : public Decoder {
 public:
  ZstdDecoder() {
    invariant(stream_ != nullptr, "libzstd did not start");
    ZSTD_DCtx_setParameter(stream_, ZSTD_d_windowLogMax, std::countr_zero(max_decoder_memory));
  }
  ~ZstdDecoder() override { ZSTD_freeDStream(stream_); }

  State decode(std::span<char>& in, std::span<char>& out) override {
    ZSTD_inBuffer source{in.data(), in.size(), 0};
    ZSTD_outBuffer target{out.data(), out.size(), 0};
    const std::size_t status = ZSTD_decompressStream(stream_, &target, &source);
    in = in.subspan(source.pos);
    out = out.subspan(target.pos);
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge) return State::too_large;
    return decoder_state(status == 0, ZSTD_isError(status) == 0);
  }

 private:
  ZSTD_DStream* stream_ = ZSTD_createDStream();
};

template <typename Kind>
std::unique_ptr<Decoder> new_decoder() {
  return std::make_unique<Kind>();
}

constexpr std::array<Compression, 5> compressions{{
    {"gzip", "\x1F\x8B", new_decoder<GzipDecoder>},
    {"bzip2", "BZh", new_decoder<Bzip2Decoder>},
    {"xz", "\xFD\x37zXZ", new_decoder<XzDecoder>},
    {"zstd", "\x28\xB5\x2F\xFD", new_decoder<ZstdDecoder>},
    {"zstd", "\x50\x2A\x4D\x18", new_decoder<ZstdDecoder>},  // pzstd starts with a skippable frame.
}};

}  // namespace

const Compression* find_compression(std::string_view head) {
  for (const Compression& compression : compressions) {
    if (head.starts_with(compression.magic)) return &compression;
  }
  return nullptr;
}

}  // namespace hcasim::traces

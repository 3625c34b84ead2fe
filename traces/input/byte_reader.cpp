#include "traces/input/byte_reader.hpp"

#include <archive.h>
#include <fmt/core.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <array>
#include <bit>
#include <boost/endian/conversion.hpp>
#include <cerrno>
#include <cstring>

#include "base/error.hpp"
#include "base/quantity.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {

ByteReader::ByteReader(const TraceFile& file)
    : source_(file),
      file_(std::fopen(file.path.c_str(), "rbe"), std::fclose),
      archive_(nullptr, archive_read_free),
      zstd_(nullptr, ZSTD_freeDCtx) {
  if (!file_) throw InputError({file.name}, fmt::format("cannot open: {}", std::strerror(errno)));
  open_archive();
  // libarchive's own zstd filter refuses the windows of `zstd --long=28` and above.
  if (refill() && ZSTD_getFrameContentSize(unread_.data(), unread_.size()) != ZSTD_CONTENTSIZE_ERROR) {
    zstd_.reset(ZSTD_createDCtx());
    ZSTD_DCtx_setParameter(zstd_.get(), ZSTD_d_windowLogMax, std::countr_zero(max_zstd_window));
  }
}

void ByteReader::open_archive() {
  archive_.reset(archive_read_new());
  for (const auto support :
       {archive_read_support_filter_gzip, archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_format_raw, archive_read_support_format_empty})
    support(archive_.get());
  archive_entry* entry = nullptr;
  ::lseek(::fileno(file_.get()), start_, SEEK_SET);
  if (archive_read_open_fd(archive_.get(), ::fileno(file_.get()), 16 * kib) != ARCHIVE_OK ||
      archive_read_next_header(archive_.get(), &entry) < ARCHIVE_OK)
    fail(archive_error_string(archive_.get()));
  crc_ = 0;
  ended_ = false;
}

std::size_t ByteReader::read(std::span<char> out) {
  if (zstd_) return read_zstd(out);
  std::size_t filled = 0;
  while (filled < out.size() && refill()) {
    const std::size_t count = unread_.copy(out.data() + filled, out.size() - filled);
    unread_.remove_prefix(count);
    filled += count;
  }
  return filled;
}

std::string ByteReader::read_string(std::size_t most) {
  std::string bytes(most, '\0');
  bytes.resize(read(bytes));
  return bytes;
}

bool ByteReader::refill() {
  while (unread_.empty() && !ended_) {
    const void* block = nullptr;
    std::size_t size = 0;
    la_int64_t offset = 0;
    const bool is_empty = archive_format(archive_.get()) == ARCHIVE_FORMAT_EMPTY;
    const int status =
        is_empty ? ARCHIVE_EOF : archive_read_data_block(archive_.get(), &block, &size, &offset);
    if (status < ARCHIVE_OK) fail(archive_error_string(archive_.get()));
    unread_ = {static_cast<const char*>(block), size};
    ended_ = status == ARCHIVE_EOF;
    const int filter = archive_filter_code(archive_.get(), 0);
    if (filter == ARCHIVE_FILTER_GZIP && !ended_)
      crc_ = crc32_z(crc_, static_cast<const Bytef*>(block), size);
    if (filter != ARCHIVE_FILTER_NONE && ended_) go_past_padding();
  }
  return !unread_.empty();
}

std::size_t ByteReader::read_zstd(std::span<char> out) {
  ZSTD_outBuffer target{out.data(), out.size(), 0};
  while (target.pos < target.size && (refill() || in_zstd_frame_)) {
    if (!in_zstd_frame_ && unread_.starts_with('\0')) {
      unread_.remove_prefix(1);  // Tapes pad with zeros.
      continue;
    }
    ZSTD_inBuffer source{unread_.data(), unread_.size(), 0};
    const std::size_t filled_before = target.pos;
    const std::size_t status = ZSTD_decompressStream(zstd_.get(), &target, &source);
    if (ZSTD_getErrorCode(status) == ZSTD_error_frameParameter_windowTooLarge) {
      throw InputError(
          {source_.name},
          fmt::format("the zstd archive needs more memory than the limit of {}; unpack it with zstd",
                      human_size(max_zstd_window)));
    }
    if (ZSTD_isError(status) != 0) fail(ZSTD_getErrorName(status));
    if (unread_.empty() && target.pos == filled_before) fail("truncated zstd input");
    unread_.remove_prefix(source.pos);
    in_zstd_frame_ = status != 0;
  }
  return target.pos;
}

/// libarchive stops at a damaged header, and at the zeros with which tapes pad a member.
void ByteReader::go_past_padding() {
  const int descriptor = ::fileno(file_.get());
  long end = start_ + archive_filter_bytes(archive_.get(), -1);
  if (archive_filter_code(archive_.get(), 0) == ARCHIVE_FILTER_GZIP) check_gzip_sums(end);
  char byte = 0;
  while (::pread(descriptor, &byte, 1, end) == 1 && byte == 0) ++end;
  if (byte == 0) return;
  start_ = end;
  open_archive();
  if (archive_filter_code(archive_.get(), 0) == ARCHIVE_FILTER_NONE)
    fail("other bytes follow the compressed data");
}

/// libarchive does not verify them.
void ByteReader::check_gzip_sums(long end) const {
  const int descriptor = ::fileno(file_.get());
  std::array<unsigned char, 8> trailer{};
  const bool has_trailer = ::pread(descriptor, trailer.data(), trailer.size(), end - std::ssize(trailer)) > 0;
  if (has_trailer && boost::endian::load_little_u32(trailer.data()) == crc_) return;

  // That was the checksum of the last member only. zlib finds all of them.
  ::lseek(descriptor, start_, SEEK_SET);
  gzFile gzip = gzdopen(::dup(descriptor), "rb");
  std::array<char, 64 * kib> block{};
  int count = 1;
  while (count > 0) count = gzread(gzip, block.data(), block.size());
  if (gzclose(gzip) != Z_OK || count < 0) fail("the gzip checksum is wrong");
}

void ByteReader::fail(const char* cause) const {
  if (const int error = archive_errno(archive_.get()); error == EISDIR || error == EIO)
    throw InputError({source_.name}, fmt::format("cannot read: {}", std::strerror(error)));
  throw InputError({source_.name}, fmt::format("the archive is cut off or damaged: {}",
                                               cause != nullptr ? cause : "it ends too soon"));
}

}  // namespace hcasim::traces

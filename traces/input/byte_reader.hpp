#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "traces/input/files.hpp"

struct archive;      // NOLINT(readability-identifier-naming): libarchive's name
struct ZSTD_DCtx_s;  // NOLINT(readability-identifier-naming): libzstd's name

namespace hcasim::traces {

/// The bytes of a file, which libarchive decompresses if need be. A damaged or cut-off archive is an
/// InputError.
class ByteReader {
 public:
  explicit ByteReader(const TraceFile& file);

  /// Fills `out`, or less of it at the end of the file.
  std::size_t read(std::span<char> out);
  std::string read_string(std::size_t most);

 private:
  void open_archive();
  bool refill();
  std::size_t read_zstd(std::span<char> out);
  void check_gzip_sums(long end) const;
  void go_past_padding();
  [[noreturn]] void fail(const char* cause) const;

  TraceFile source_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  std::unique_ptr<ZSTD_DCtx_s, std::size_t (*)(ZSTD_DCtx_s*)> zstd_;  ///< Null unless the file is zstd.
  std::string_view unread_;
  long start_ = 0;         ///< Where in the file the archive begins.
  std::uint32_t crc_ = 0;  ///< Of all that came out of it, if it is gzip.
  bool ended_ = false;
  bool in_zstd_frame_ = false;
};

}  // namespace hcasim::traces

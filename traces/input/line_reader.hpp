#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "traces/input/byte_reader.hpp"

namespace hcasim::traces {

/// The lines of a text file, however it was saved: compressed, with a BOM, as UTF-16, with CRLF or CR.
class LineReader {
 public:
  explicit LineReader(const TraceFile& file);

  /// The line lasts until the next call. One past `max_trace_line` is an InputError.
  bool next(std::string_view& line);
  std::uint64_t number() const { return number_; }
  /// Whether the file stopped in the latest line, without a line end.
  bool unterminated() const { return unterminated_; }

 private:
  enum class Encoding : std::uint8_t { bytes, utf16_little, utf16_big };

  std::string_view read_block() { return {block_.data(), bytes_.read(block_)}; }
  bool refill();
  void append(std::string_view block);

  std::string name_;
  ByteReader bytes_;
  std::string block_ = std::string(32 * kib, '\0');
  Encoding encoding_ = Encoding::bytes;
  char line_end_ = '\n';
  std::u16string held_units_;  ///< Half a surrogate pair, kept for the next block.
  std::string text_;
  std::size_t start_ = 0;
  std::uint64_t number_ = 0;
  bool unterminated_ = false;
};

}  // namespace hcasim::traces

#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/encoding.hpp"
#include "traces/input/byte_reader.hpp"

namespace hcasim::traces {

/// The lines of a text file, however it was saved: compressed, with a BOM, as UTF-16 or Windows-1252,
/// with CRLF or CR, or pasted from a web page.
class LineReader {
 public:
  explicit LineReader(const TraceFile& file);

  /// The line lasts until the next call. One past `max_trace_line` is an InputError.
  bool next(std::string_view& line);
  /// Makes `line`, the latest, reach over the line breaks in its quoted cells. A quote that does not close
  /// properly leaves it as it is, and so swallows no rows.
  void complete_row(std::string_view& line, char separator);
  /// Of the latest line, or of the first line of a row.
  std::uint64_t number() const { return number_; }
  /// Whether the file stopped in the latest line, without a line end.
  bool unterminated() const { return unterminated_; }

 private:
  std::string_view read_block() { return {block_.data(), bytes_.read(block_)}; }
  bool refill();
  void restore_blanks(std::string_view& line);

  std::string name_;
  ByteReader bytes_;
  std::string block_ = std::string(32 * kib, '\0');
  TextDecoder decoder_{utf8_encoding};
  char line_end_ = '\n';
  std::string text_;
  std::size_t start_ = 0;
  std::uint64_t number_ = 0;
  std::uint64_t further_lines_of_row_ = 0;
  bool unterminated_ = false;
};

}  // namespace hcasim::traces

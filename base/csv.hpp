#pragma once

#include <string>
#include <string_view>
#include <vector>

struct csv_parser;  // NOLINT(readability-identifier-naming): libcsv's name

namespace hcasim {

struct CsvCell {
  std::string text;  ///< Without its quotes and the blanks outside them.
  std::string_view
      source;  ///< The bytes of the input from one separator to the next, for rewriting the cell.
};

struct CsvRecord {
  std::vector<CsvCell> cells;  ///< A blank line has one, which is empty.
  std::string_view source;     ///< The bytes of the input, with the line end.
  bool unclosed = false;       ///< The input ended inside quotes.
  bool has_stray_quote = false;
};

/// Splits text into records and cells with libcsv. A quoted cell may hold separators, doubled quotes and line
/// breaks. A cell with a stray quote, such as `3.5" disk`, is taken as it stands.
class CsvSplitter {
 public:
  /// Removes the first record from `text`. Lines end in LF, CRLF or CR. The record lasts until the next call.
  const CsvRecord& take_record(std::string_view& text, char separator);
  /// The quick way for one record without its line end: `cells` become the cells' texts, trimmed. They
  /// last as long as `line`, and until the next call.
  void split_line(std::string_view line, char separator, std::vector<std::string_view>& cells);

 private:
  CsvCell take_cell(csv_parser& parser, std::string_view& text, char separator);

  CsvRecord record_;
};

}  // namespace hcasim

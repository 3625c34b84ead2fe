#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/csv.hpp"
#include "base/error.hpp"

// What spreadsheets do to a table when they save it as text.

namespace hcasim {

struct SheetRow {
  std::uint64_t line = 0;
  std::vector<std::string> cells;         ///< Trimmed, and without their quotes.
  std::vector<std::string_view> sources;  ///< Each cell as the text has it.
  bool unclosed = false;                  ///< The text ended inside a quoted cell.

  /// It is a comment, unless it makes sense as it stands.
  bool starts_with_hash() const { return cells.front().starts_with('#'); }
};

/// Reads rows one at a time, and passes over those that are blank. A row that starts with `#` ends with its
/// line, whatever quotation marks it has.
class SheetReader {
 public:
  SheetReader(std::string_view text, char separator);

  std::optional<SheetRow> next();

 private:
  const CsvRecord& take_record();

  CsvSplitter splitter_;
  std::string_view rest_;
  char separator_;
  std::uint64_t line_ = 1;
};

/// Turns numbers as one sheet writes them (1209.5, 1209,5, 1.209,5 or 1 209,5) into the first form. Whether
/// 1,209 is above a thousand is decided by the sheet's other numbers.
class SheetNumbers {
 public:
  explicit SheetNumbers(char separator) : separator_(separator) {}

  /// Shows it one of the sheet's numbers, which may have a unit after it. All come before the first `plain`.
  void learn(std::string_view cell);
  /// Throws InputError if it could mean two things.
  std::string plain(std::string_view cell, const Location& where) const;
  /// The same for a number that can have no fraction.
  std::string whole(std::string_view cell, const Location& where) const;
  /// The other way: a plain number as this sheet would write it.
  std::string written(std::string number) const;

 private:
  char decimal_mark() const;

  char separator_;
  bool has_point_ = false;
  bool has_comma_ = false;
  bool has_decimal_point_ = false;
  bool has_decimal_comma_ = false;
};

}  // namespace hcasim

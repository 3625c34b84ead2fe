#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

// What spreadsheets do to a table when they save it as text.

namespace hcasim {

struct SheetRow {
  std::uint64_t line = 0;
  std::vector<std::string> cells;  ///< Trimmed, and without their quotes.
  bool unclosed = false;           ///< The text ended inside a quoted cell.
};

/// Reads rows one at a time, and passes over those that are blank or start with `#`.
class SheetReader {
 public:
  SheetReader(std::string_view text, char separator) : rest_(text), separator_(separator) {}

  std::optional<SheetRow> next();

 private:
  std::string next_cell(SheetRow& row);
  void take_quoted(std::string& cell, SheetRow& row);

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

 private:
  char separator_;
  bool has_decimal_point_ = false;
  bool has_decimal_comma_ = false;
};

}  // namespace hcasim

#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace hcasim {

/// A number as a spreadsheet writes it (1209.5, 1209,5, 1,209.5, 1.209,5 or 1 209,5), and what its own points
/// and commas show.
struct MarkedNumber {
  explicit MarkedNumber(std::string_view cell);

  /// With a decimal point, no thousands marks, and its unit. Nothing if it cannot have that decimal mark.
  std::optional<std::string> read_with(char decimal) const;

  std::string digits;                ///< With the points and commas. Empty if the cell holds no number.
  std::string_view rest;             ///< An exponent or a unit.
  std::optional<char> decimal_mark;  ///< If the number shows which it is.
  std::optional<char> open_mark;     ///< Its only mark, if that could be either, as in 1,209.
  bool has_thousands_marks = false;
};

/// A comma for a point, and a point for a comma.
constexpr char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

}  // namespace hcasim

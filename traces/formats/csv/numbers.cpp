#include "traces/formats/csv/numbers.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/marked_number.hpp"
#include "base/text.hpp"

namespace hcasim::traces {

std::string_view NumberColumn::plain(std::string_view cell, const ColumnPlace& place) {
  const char settled_mark = is_whole_ ? '0' : decimal_mark_.value_or('0');
  const auto is_usual = [&](char c) { return is_digit(c) || c == settled_mark; };
  if (std::ranges::all_of(cell, is_usual)) {
    const std::size_t comma = settled_mark == ',' ? cell.find(',') : std::string_view::npos;
    if (comma == std::string_view::npos) return cell;
    plain_ = cell;
    plain_[comma] = '.';
    return plain_;
  }

  const MarkedNumber number(cell);
  if (number.digits.empty()) return cell;
  std::optional<char> decimal = number.decimal_mark;
  if (number.open_mark) {
    decimal =
        groups_thousands(cell, *number.open_mark, place) ? other_mark(*number.open_mark) : *number.open_mark;
  }
  if (decimal && !is_whole_) {
    if (decimal_mark_.value_or(*decimal) != *decimal)
      bad_field(cell, "the same decimal mark as in the other rows, and no thousands mark");
    decimal_mark_ = decimal;
  }
  plain_ = number.read_with(decimal.value_or('.')).value();
  return plain_;
}

bool NumberColumn::groups_thousands(std::string_view cell, char mark, const ColumnPlace& place) {
  if (is_whole_ && is_digit(cell.back()) && !cell.ends_with(".000")) return true;
  if (decimal_mark_ == mark) return false;
  if (!std::exchange(surveyed_, true)) survey(place);
  if (has_thousands_marks_) return decimal_mark_ != mark;
  if (is_whole_ && is_digit(cell.back()))
    bad_field(cell, "a size without a mark that could be a decimal point");

  // Where commas part the cells, they seldom mark decimals too.
  const bool groups = mark == ',' && place.separator == ',' && decimal_mark_ != mark;
  if (!decimal_mark_ && (mark == ',' || place.separator == ';')) {
    sink_.recording().warn(
        {sink_.file().name, sink_.line()},
        fmt::format("the mark in {} is taken as {}; save the table without thousands marks if that is wrong",
                    quote(cell), groups ? "grouping thousands" : "a decimal point"));
    decimal_mark_ = groups ? other_mark(mark) : mark;
  }
  return groups;
}

void NumberColumn::survey(const ColumnPlace& place) {
  constexpr std::size_t most_cells = 10'000;
  std::size_t cells = 0;
  scan_column(sink_.file(), place, [&](std::string_view cell) {
    const MarkedNumber number(cell);
    if (!decimal_mark_) decimal_mark_ = number.decimal_mark;
    has_thousands_marks_ = number.has_thousands_marks && number.decimal_mark == decimal_mark_;
    return !has_thousands_marks_ && ++cells < most_cells;
  });
}

}  // namespace hcasim::traces

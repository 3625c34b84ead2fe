#include "traces/formats/csv/numbers.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"

namespace hcasim::traces {
namespace {

constexpr char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

bool starts_with_three_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size()) == 3;
}

/// The length of the blank or apostrophe that starts `text`, if it groups thousands; otherwise 0.
std::size_t thousands_gap(std::string_view text) {
  for (const std::string_view gap : {" ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"}) {
    if (text.starts_with(gap) && starts_with_three_digits(text.substr(gap.size()))) return gap.size();
  }
  return 0;
}

/// Whether each `mark` in `whole`, of which there is at least one, stands before a group of thousands.
bool is_grouped_by(std::string_view whole, char mark) {
  const std::string_view first = take_until(whole, mark);
  if (first.empty() || first.size() > 3 || first.front() == '0' || whole.ends_with(mark)) return false;
  do {
    const std::string_view group = take_until(whole, mark);
    if (group.size() != 3 || !starts_with_three_digits(group)) return false;
  } while (!whole.empty());
  return true;
}

/// What a cell's own points and commas show.
struct MarkedNumber {
  explicit MarkedNumber(std::string_view cell) : rest(cell) {
    bool had_gap = false;
    while (!rest.empty()) {
      if (is_digit(rest.front()) || rest.front() == '.' || rest.front() == ',') {
        digits += rest.front();
        rest.remove_prefix(1);
      } else if (const std::size_t gap = digits.empty() ? 0 : thousands_gap(rest); gap > 0) {
        rest.remove_prefix(gap);
        had_gap = true;
      } else {
        break;
      }
    }
    const std::size_t last = digits.find_last_of(".,");
    if (last == std::string::npos) return;
    const char mark = digits[last];
    if (digits.find_first_of(".,") == last) {
      const bool could_group = !had_gap && !begins(rest, "e") && is_grouped_by(digits, mark);
      (could_group ? open_mark : decimal_mark) = mark;
    } else if (is_grouped_by(digits, mark)) {
      decimal_mark = other_mark(mark);
      has_thousands_marks = true;
    } else if (is_grouped_by(std::string_view(digits).substr(0, last), other_mark(mark))) {
      decimal_mark = mark;
      has_thousands_marks = true;
    } else {
      digits.clear();
    }
  }

  std::string digits;  ///< With the marks. Empty if the cell holds no number.
  std::string_view rest;
  std::optional<char> decimal_mark;
  std::optional<char> open_mark;  ///< One that could be either.
  bool has_thousands_marks = false;
};

}  // namespace

std::string_view NumberColumn::plain(std::string_view cell, const ColumnPlace& place) {
  const char settled_mark = is_whole_ ? '0' : decimal_mark_.value_or('0');
  const auto is_usual = [&](char c) { return is_digit(c) || c == settled_mark; };
  if (std::all_of(cell.begin(), cell.end(), is_usual)) {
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
  plain_ = number.digits;
  std::erase(plain_, other_mark(decimal.value_or('.')));
  std::replace(plain_.begin(), plain_.end(), ',', '.');
  return plain_ += number.rest;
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

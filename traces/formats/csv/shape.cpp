#include "traces/formats/csv/shape.hpp"

#include <array>
#include <span>

namespace hcasim::traces {
namespace {

constexpr std::size_t most_shape_letters = 16;
/// Only the last column may be longer, so that a hopeless line is given up soon.
constexpr std::size_t most_cells_in_text = 16;

/// With any marks between its digits, for the column's reader to judge.
bool is_numeric_cell(std::string_view cell) {
  if (cell.empty() || !(is_digit(cell.front()) || cell.front() == '.')) return false;
  const auto is_foreign = [](char c) { return !is_digit(c) && (is_alphanumeric(c) || c == ':' || c == '/'); };
  return std::none_of(cell.begin(), cell.end(), is_foreign) || is_number(cell);
}

bool cell_fits(std::string_view cell, char letter) {
  switch (letter) {
    case 'n':
      return is_numeric_cell(cell);
    case 'c':
      return cell.find(':') != std::string_view::npos && is_digit(cell.front());
    case 't':
      return cell_fits(cell, 'n') || cell_fits(cell, 'c');
    case 'l':
      return cell.size() == 1 && !is_digit(cell.front());
    case 'd':
      return is_one_of(cell, {"0", "1", "2"});
    case 'w':
      return !cell.empty() && !is_numeric_cell(cell);
    case '?':
      return !is_numeric_cell(cell);
    default:
      return true;
  }
}

/// Finds how many cells, from `first` on, each letter takes. Text is as short as the rest allows.
bool count_cells(const Row& row, std::size_t first, std::string_view shape, std::span<std::size_t> counts) {
  const std::size_t left = std::max(row.filled_size(), first) - first;
  if (shape.empty()) return left == 0;
  const auto takes = [&](std::size_t count) {
    counts.front() = count;
    return count_cells(row, first + count, shape.substr(1), counts.subspan(1));
  };
  if (shape == "*") return takes(left);
  if (shape.front() == '*') {
    for (std::size_t count = 1; count <= std::min(left, most_cells_in_text); ++count) {
      if (takes(count)) return true;
    }
    return takes(0);
  }
  if (left > 0 && cell_fits(row[first], shape.front()) && takes(1)) return true;
  return shape.front() == '?' && takes(0);
}

}  // namespace

bool fit_to_shape(Row& row, std::string_view shape) {
  std::array<std::size_t, most_shape_letters> counts{};
  if (!count_cells(row, 0, shape, counts)) return false;
  for (std::size_t column = 0; column < shape.size(); ++column) row.merge(column, counts.at(column));
  return true;
}

}  // namespace hcasim::traces

#pragma once

#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/csv.hpp"
#include "traces/reading/format.hpp"

namespace hcasim::traces {

/// Tab, semicolon, bar or comma; a blank if the line has none of them.
char guess_separator(std::string_view line);

/// The letters and digits of a name, in lower case: "Time (us)" and "time_us" are the same column.
std::string plain_name(std::string_view name);

/// The cells of one line, without their quotes and the blanks around them. They last as long as the line, and
/// until the next split.
class Row {
 public:
  Row() = default;
  explicit Row(std::string_view line) { split(line, guess_separator(line)); }

  void split(std::string_view line, char separator);
  /// Makes `count` cells, from `first` on, into one. A count of 0 puts an empty cell there.
  void merge(std::size_t first, std::size_t count);
  char separator() const { return separator_; }
  std::size_t size() const { return cells_.size(); }
  /// Without the empty cells that spreadsheets add at the end.
  std::size_t filled_size() const;
  /// Empty past the end.
  std::string_view operator[](std::size_t index) const { return index < cells_.size() ? cells_[index] : ""; }
  /// Whether a cell is a number, with whatever decimal and thousands marks.
  bool has_number(std::size_t index) const;
  /// A cell that can hold no fraction, however a spreadsheet saved it: 4096, 4096.0, 4,096, 4 096, 4.096E+03,
  /// or 4.096 where semicolons part the cells.
  std::optional<std::uint64_t> whole(std::size_t index) const {
    const std::string_view cell = (*this)[index];
    if (const std::optional<std::uint64_t> plain = to_integer(cell)) return plain;
    return reformatted_whole(cell);
  }
  /// The same, but throws BadRecord, saying that `expected` was expected.
  std::uint64_t whole_field(std::size_t index, std::string_view expected) const {
    const std::optional<std::uint64_t> value = whole(index);
    if (!value) bad_field((*this)[index], expected);
    return *value;
  }

 private:
  std::optional<std::uint64_t> reformatted_whole(std::string_view cell) const;

  std::vector<std::string_view> cells_;
  CsvSplitter splitter_;
  std::forward_list<std::string> merged_;
  char separator_ = ',';
};

/// "R", "Read", "W" or "Write".
std::optional<Direction> to_direction(std::string_view word);
Direction direction_field(std::string_view word);

}  // namespace hcasim::traces

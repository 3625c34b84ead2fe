#pragma once

#include <forward_list>
#include <memory>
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
  /// A cell that holds a fraction, with a decimal comma made a point. It lasts until the next call.
  std::string_view fraction(std::size_t index) const;

 private:
  void split_with_escapes(std::string_view line);

  std::vector<std::string_view> cells_;
  std::unique_ptr<CsvSplitter> splitter_;  ///< Made when first needed.
  std::forward_list<std::string> merged_;
  char separator_ = ',';
  mutable std::string fraction_;
};

/// A format of one I/O a row, whose columns have a fixed order.
class RowParser : public LineParser {
 public:
  /// `header` names the columns, with commas between. `open_ended` allows further ones.
  RowParser(Sink& sink, std::string_view header, bool open_ended = false);

  void parse(std::string_view line) final;
  bool resembles_record(std::string_view line) const final;
  bool always_ends_lines() const final { return false; }

 private:
  virtual void parse_row(const Row& row) = 0;

  std::string_view header_;
  std::size_t columns_;
  bool open_ended_;
  std::optional<char> separator_;  ///< Settled by the first good row.
  Row row_;
};

/// "R", "Read", "W" or "Write".
std::optional<Direction> to_direction(std::string_view word);
Direction direction_field(std::string_view word);

}  // namespace hcasim::traces

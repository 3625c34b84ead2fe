#pragma once

#include <optional>
#include <string_view>

#include "traces/formats/common/row.hpp"
#include "traces/formats/csv/numbers.hpp"
#include "traces/reading/format.hpp"

namespace hcasim::traces {

/// A format of one I/O a row, whose columns have a fixed order.
class RowParser : public LineParser {
 public:
  /// `header` names the columns, with commas between. `open_ended` allows further ones.
  RowParser(Sink& sink, std::string_view header, bool open_ended = false);

  void parse(std::string_view line) final;
  bool resembles_record(std::string_view line) const final;
  bool always_ends_lines() const final { return false; }

 protected:
  /// The cell of the format's one column of fractions, with a decimal point and no thousands marks.
  std::string_view fraction(std::size_t index) {
    return fractions_.plain(row_[index], {.separator = row_.separator(), .index = index});
  }

 private:
  virtual void parse_row(const Row& row) = 0;

  std::string_view header_;
  std::size_t columns_;
  bool open_ended_;
  std::optional<char> separator_;  ///< Settled by the first good row.
  Row row_;
  NumberColumn fractions_{sink(), false};
};

}  // namespace hcasim::traces

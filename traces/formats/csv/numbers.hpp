#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "traces/formats/csv/column_scan.hpp"
#include "traces/reading/sink.hpp"

namespace hcasim::traces {

/// Reads the numbers of one column as spreadsheets write them: 1209.5, 1209,5, 1,209.5, 1.209,5 or 1 209,5.
/// Whether 1.209 is above a thousand is decided by the column's other numbers.
class NumberColumn {
 public:
  /// `is_whole` if its unit has no fractions, as bytes have none.
  NumberColumn(Sink& sink, bool is_whole) : sink_(sink), is_whole_(is_whole) {}

  /// The cell with a decimal point and no thousands marks, until the next call. A unit after the number is
  /// kept, and so is all of a cell that holds no number. Throws BadRecord for marks that contradict the
  /// column's.
  std::string_view plain(std::string_view cell, const ColumnPlace& place);

 private:
  /// For a number whose one mark has three digits after it.
  bool groups_thousands(std::string_view cell, char mark, const ColumnPlace& place);
  void survey(const ColumnPlace& place);

  Sink& sink_;
  bool is_whole_;
  bool surveyed_ = false;
  bool has_thousands_marks_ = false;
  std::optional<char> decimal_mark_;
  std::string plain_;
};

}  // namespace hcasim::traces

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "traces/formats/csv/column_scan.hpp"
#include "traces/reading/sink.hpp"

namespace hcasim::traces {

/// A cell taken apart: "2024-03-01T12:00:00.5+01:00", "3/1/2024 12:00 PM", "12:00:00,5" or "1 Mar 2024".
struct WrittenTime {
  std::string_view date;     ///< As written; may be empty.
  Stamp since_midnight = 0;  ///< In UTC, if the cell names a zone.
};

/// Nothing if what looks like a time of day is none.
std::optional<WrittenTime> to_written_time(std::string_view cell);

/// Whether it is a date, with the day or the month first.
bool is_date(std::string_view text);

/// What 3/5/2024 starts with.
enum class DateOrder : std::uint8_t { month_first, day_first };

/// Reads the dates of one column.
class DateColumn {
 public:
  /// Without an `order`, the column's dates in all the trace's files decide.
  DateColumn(Sink& sink, std::optional<DateOrder> order) : sink_(sink), order_(order) {}

  /// When that day began; nothing if it is no date.
  std::optional<Stamp> midnight(std::string_view date, const ColumnPlace& place);

 private:
  DateOrder surveyed_order(const ColumnPlace& place);

  Sink& sink_;
  std::optional<DateOrder> order_;
  std::string latest_date_;  ///< Most rows have the date of the row before.
  std::optional<Stamp> latest_midnight_;
};

/// Whether it is a spreadsheet's number for a day of this century.
constexpr bool is_spreadsheet_day(Stamp number) { return number >= 36'526 && number < 73'051; }

/// For a time column without a unit: the one that makes `first` a date of this century, or else seconds.
Time likely_time_unit(Stamp first);

}  // namespace hcasim::traces

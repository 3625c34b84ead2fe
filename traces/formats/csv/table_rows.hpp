#pragma once

#include <optional>

#include "traces/formats/common/row.hpp"
#include "traces/formats/common/size_unit_check.hpp"
#include "traces/formats/csv/columns.hpp"
#include "traces/formats/csv/dates.hpp"
#include "traces/formats/csv/numbers.hpp"

namespace hcasim::traces {

/// Turns the rows of a table into I/Os, once it is known what the columns mean.
class TableRows {
 public:
  /// Whether each process has buffers of its own, or is only named for the filters because the I/Os are the
  /// kernel's.
  enum class Processes : std::uint8_t { own_buffers, only_named };

  TableRows(Sink& sink, CsvColumns columns, std::uint64_t header_line, Processes processes);

  /// Times of day need their date, whatever its column is called. `first` is the first row.
  void look_for_date(const Row& first);
  /// Throws BadRecord.
  void take(const Row& row);
  void finish();

  const CsvColumns& columns() const { return columns_; }
  bool is_read_or_write(const Row& row) const;

 private:
  /// Nothing for an operation that moves no data.
  std::optional<Direction> direction_of(const Row& row) const;
  std::uint64_t size_of(const Row& row, const CsvColumn& column);
  /// As `to_size_unit`, but for KB and its like, which in tables nearly always mean KiB.
  std::optional<std::uint64_t> bytes_in(std::string_view unit) const;
  Stamp stamp_of(const Row& row);
  Stamp numeric_stamp_of(const Row& row, const CsvColumn& column);
  /// When the day in the date column began. Nothing without such a column.
  std::optional<Stamp> midnight_of(const Row& row);
  ColumnPlace place_of(const Row& row, const CsvColumn& column) const {
    return {header_line_, row.separator(), column.index};
  }

  Sink& sink_;
  CsvColumns columns_;
  std::uint64_t header_line_;
  Processes processes_;
  std::optional<Time> time_unit_;
  std::optional<Time> duration_unit_;
  std::uint64_t size_unit_;
  NumberColumn sizes_;
  NumberColumn times_;
  NumberColumn durations_;
  DateColumn dates_;
  bool has_read_a_date_ = false;
  DayClock day_;
  std::optional<SizeUnitCheck> size_check_;
};

/// Empty if there is no such column.
inline std::string_view cell_in(const Row& row, const std::optional<CsvColumn>& column) {
  return column ? row[column->index] : "";
}

}  // namespace hcasim::traces

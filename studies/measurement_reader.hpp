#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "studies/measurement.hpp"
#include "studies/measurement_sheet.hpp"

// From the cells of a sheet to measurements.

namespace hcasim {

/// A table, with what it takes to change its values where they stand.
struct MeasurementSheet {
  MeasurementTable table;
  /// For each row, its value's cell within the text that was parsed.
  std::vector<std::string_view> value_cells;
  char separator = ',';
  SheetNumbers numbers;
};

/// Whether a row near the top names a column that every table has.
bool has_table_header(std::string_view text);
/// The text may have a BOM, and any line ends. Throws InputError.
MeasurementSheet parse_sheet(std::string_view text, const std::string& name);

}  // namespace hcasim

#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "traces/input/files.hpp"

namespace hcasim::traces {

/// Where a column's cells are in a file.
struct ColumnPlace {
  std::uint64_t header_line = 0;  ///< They are below it.
  char separator = ',';
  std::size_t index = 0;
};

/// A look ahead, for what one cell leaves open. It shows `look` cell after cell for as long as that returns
/// true.
void scan_column(const TraceFile& file, const ColumnPlace& place,
                 const std::function<bool(std::string_view cell)>& look);

}  // namespace hcasim::traces

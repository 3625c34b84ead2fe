#pragma once

#include <cstdint>
#include <string_view>

#include "traces/formats/csv/columns.hpp"

namespace hcasim::traces {

/// What a cell of the `op` column says.
enum class TableOperation : std::uint8_t {
  read,
  write,
  other,   ///< It moves no data.
  either,  ///< A 0 or a 1 that nothing explains.
  unknown,
};

TableOperation to_table_operation(std::string_view cell, const CsvColumns& columns);

}  // namespace hcasim::traces

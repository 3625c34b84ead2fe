#pragma once

#include <span>
#include <string_view>

#include "traces/trace.hpp"

namespace hcasim::traces {

/// A table that some tool or collection always writes with the same columns.
struct TableLayout {
  TraceFormat about;
  std::string_view names;  ///< Of the columns, with commas between.
  std::string_view shape;  ///< What each column holds; see `fit_to_shape`.
  char separator = ' ';
  std::string_view mapping;  ///< As `--columns` takes it.
  /// Letters and digits that its header has in a row, in lower case. Empty if it has no header.
  std::string_view in_header;
  bool needs_header = false;  ///< Its rows are too plain to be known by their shape.
  /// If the table has each I/O once for each layer of software: the first cell of the layer that counts.
  std::string_view counted_layer;
  /// If the tool has each I/O in several files: the words in their names that tell them apart.
  std::string_view kinds_of_file;
  bool is_in_time_order = true;
};

std::span<const TableLayout> table_layouts();

}  // namespace hcasim::traces

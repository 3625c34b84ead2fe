#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "traces/formats/csv/dates.hpp"
#include "traces/reading/sink.hpp"

namespace hcasim::traces {

struct CsvHeader {
  std::uint64_t line = 0;
  std::string text;
  char separator = ',';
  /// It is a comment, or only blanks separate its names, as in the titles of other formats.
  bool doubtful = false;
  /// A row below the names that gives their units; its line is 0 if there is none.
  std::uint64_t units_line = 0;
  std::string units;
};

/// The line near the top that names the columns, if there is one. `mapping` is the text of `--columns`.
std::optional<CsvHeader> find_csv_header(const TraceFile& file, const std::string& mapping);

struct CsvColumn {
  std::size_t index = 0;
  std::string name;
  std::string unit;  ///< As written in the header or the mapping; may be empty.
};

/// What the columns of a table mean.
struct CsvColumns {
  std::optional<CsvColumn> time, date, op, size, device, process, command, rank, address, duration;
  /// The values of `op` that are given a meaning, in lower case. The others move no data, and "*" among them
  /// stands for all that are no read or write.
  std::vector<std::string> read_values, write_values, other_values;
  std::optional<DateOrder> date_order;
  std::optional<Direction> all;
};

bool has_role(const CsvColumns& columns, std::size_t index);

/// From the usual names and `--columns`. Throws an InputError if size or direction is missing.
CsvColumns resolve_csv_columns(Sink& sink, const std::optional<CsvHeader>& header);

/// From `mapping` alone, and then `--columns`. `names` has commas between.
CsvColumns map_csv_columns(const TraceInput& input, std::string_view names, std::string_view mapping);

}  // namespace hcasim::traces

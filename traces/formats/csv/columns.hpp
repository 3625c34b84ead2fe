#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "traces/reading/sink.hpp"

namespace hcasim::traces {

struct CsvHeader {
  std::uint64_t line = 0;
  std::string text;
  char separator = ',';
  /// It is a comment, or only blanks separate its names, as in the titles of other formats.
  bool doubtful = false;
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
  std::optional<CsvColumn> time, op, size, device, process, rank, address, duration;
  /// The values of `op` that the user, or a name such as `is_write`, gives a meaning. In lower case.
  std::string read_value, write_value;
  std::optional<Direction> all;
};

/// From the usual names and `--columns`. Throws an InputError if size or direction is missing.
CsvColumns resolve_csv_columns(Sink& sink, const std::optional<CsvHeader>& header);

}  // namespace hcasim::traces

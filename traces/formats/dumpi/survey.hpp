#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>

#include "traces/input/files.hpp"

namespace hcasim::traces {

/// What a DUMPI file may tell only after the calls that need it.
struct DumpiSurvey {
  explicit DumpiSurvey(const TraceFile& file);

  /// From "14 (MPI_DOUBLE)".
  std::optional<std::uint64_t> datatype_size(std::string_view value) const;

  std::map<std::uint64_t, std::uint64_t> datatype_sizes;
  // In MPI_COMM_WORLD, if the program asked.
  std::optional<std::int64_t> rank;
  std::optional<std::int64_t> world_size;
};

}  // namespace hcasim::traces

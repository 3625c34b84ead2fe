#pragma once

#include <cstdint>
#include <optional>

#include "traces/reading/sink.hpp"

namespace hcasim::traces {

/// What one rank gave MPI_Comm_split.
struct SplitChoice {
  std::uint32_t child_id = 0;
  Rank rank = 0;
  std::int64_t colour = 0;
  std::int64_t key = 0;
};

/// The members of the communicator that the rank gets; nothing if the choice of one of the parent's members
/// is not in the trace. The first call reads all the trace's files, to learn their choices.
std::optional<Members> members_of_split(Recording& recording, const SplitChoice& own,
                                        const std::optional<Members>& parent);

}  // namespace hcasim::traces

#pragma once

#include <cstdint>
#include <span>

#include "traces/mpi/collective_call.hpp"

namespace hcasim::traces {

/// All that OTF2 says of the sizes in a member's part of a collective.
struct Otf2Totals {
  std::uint64_t sent = 0;
  std::uint64_t received = 0;
};

/// Gives the part of the member at `position` its sizes, from the totals of all members, so that the two ends
/// of each message agree. The totals are read as Score-P counts them: as if each member sent its block
/// straight to each that needs it, itself included.
void set_sizes_from_totals(CollectiveCall& part, std::uint32_t position, std::span<const Otf2Totals> totals);

}  // namespace hcasim::traces

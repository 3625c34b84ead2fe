#pragma once

#include <span>
#include <string>
#include <string_view>

#include "traces/mpi/collective_call.hpp"

// Lists of ranks as text: "0-3,8,6".

namespace hcasim::traces {

std::string rank_list_text(std::span<const Rank> ranks);

/// These throw BadRecord for what is no rank of a world of that size, or for a rank that is listed twice.
Rank read_rank(std::string_view text, std::uint32_t world_size, std::string_view role);
Members read_rank_list(std::string_view text, std::uint32_t world_size);

}  // namespace hcasim::traces

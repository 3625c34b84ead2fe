#pragma once

#include <memory>

#include "host_driver/modes/table.hpp"

namespace hcasim {

/// What to do with a buffer whose pieces do not all meet on page boundaries, and so cannot be one region.
enum class GapPolicy : std::uint8_t { split, bounce, all_physical };

GapPolicy read_gap_policy(ParamReader& p);

/// Adds to a kernel mode what they all do: a buffer is mapped for DMA, and counts as pinned, while exposed.
std::unique_ptr<Mode> with_dma_mapping(const ModeSetup& setup, std::unique_ptr<Mode> mode);

/// The same for a mode whose keys have page lists; it also follows the gap policy.
std::unique_ptr<Mode> with_page_lists(const ModeSetup& setup, std::unique_ptr<Mode> mode);

}  // namespace hcasim

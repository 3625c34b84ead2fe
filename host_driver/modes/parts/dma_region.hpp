#pragma once

#include "host_driver/modes/table.hpp"

namespace hcasim {

/// One region for all of memory. It is not yet wrapped in `with_dma_mapping`.
std::unique_ptr<Mode> make_dma_region(const ModeSetup& setup, Access rights);

}  // namespace hcasim

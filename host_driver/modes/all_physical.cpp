#include "host_driver/modes/parts/dma_region.hpp"
#include "host_driver/modes/parts/kernel_buffers.hpp"
#include "host_driver/modes/parts/pieces.hpp"

namespace hcasim {

ModeInfo all_physical_mode() {
  return {.name = "all_physical",
          .summary = "One key for all of memory, never revoked; a chunk for each contiguous range",
          .not_in_user_space = needs_physical_addresses,
          .create = [](const ModeSetup& setup) {
            return with_dma_mapping(setup, make_dma_region(setup, rights_for(setup.role)));
          }};
}

}  // namespace hcasim

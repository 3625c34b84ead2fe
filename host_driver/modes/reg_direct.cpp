#include "host_driver/modes/parts/physical_regions.hpp"

namespace hcasim {

ModeInfo reg_direct_mode() {
  return {.name = "reg_direct",
          .summary = "As reg_phys_mr, but the CPU writes the MTT entries itself: no WRITE_MTT",
          .not_in_user_space = needs_physical_addresses,
          .create = [](const ModeSetup& setup) { return make_physical_regions(setup, MttPath::direct); }};
}

}  // namespace hcasim

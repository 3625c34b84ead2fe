#include "host_driver/driver.hpp"
#include "host_driver/modes/parts/kernel_buffers.hpp"
#include "host_driver/modes/parts/physical_regions.hpp"

namespace hcasim {

ModeInfo reg_phys_mr_mode() {
  return {.name = "reg_phys_mr",
          .summary = "Registers and deregisters each request by command: WRITE_MTT, SW2HW_MPT, HW2SW_MPT",
          .not_in_user_space = needs_physical_addresses,
          .read_params = [](ParamReader& p) { read_gap_policy(p); },
          .create =
              [](const ModeSetup& setup) {
                return make_physical_regions(setup, setup.driver.params().mtt_path);
              }};
}

}  // namespace hcasim

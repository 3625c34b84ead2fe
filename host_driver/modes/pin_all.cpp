#include "host_driver/modes/parts/pieces.hpp"
#include "host_driver/modes/parts/registration_cache.hpp"

namespace hcasim {

ModeInfo pin_all_mode() {
  return {.name = "pin_all",
          .summary = "Pins and registers all of the process's memory, and each new mapping as it appears",
          .not_in_kernel = needs_a_process,
          .create = [](const ModeSetup& setup) -> std::unique_ptr<Mode> {
            return std::make_unique<RegistrationCache>(
                setup, CachePolicy{.whole_mappings = true, .rights = rights_for(setup.role)});
          }};
}

}  // namespace hcasim

#include "host_driver/modes/parts/windows.hpp"

namespace hcasim {

ModeInfo mw_async_mode() {
  return {.name = "mw_async",
          .summary = "As mw, but the unbinds are launched when the reply arrives and not waited for",
          .wqes_per_chunk = 2,
          .create = [](const ModeSetup& setup) { return make_windows(setup, Unbind::launched); },
          .uses_windows = true};
}

}  // namespace hcasim

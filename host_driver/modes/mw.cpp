#include "host_driver/modes/parts/windows.hpp"

namespace hcasim {

ModeInfo mw_mode() {
  return {.name = "mw",
          .summary = "Binds a window to each contiguous range of a request, and waits for the unbinds",
          .wqes_per_chunk = 2,
          .read_params = [](ParamReader& p) { read_window_params(p); },
          .create = [](const ModeSetup& setup) { return make_windows(setup, Unbind::waited_for); },
          .uses_windows = true};
}

}  // namespace hcasim

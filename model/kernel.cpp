#include "model/kernel.hpp"

#include "base/error.hpp"

namespace hcasim {

Timer::Timer(std::function<void()> handler) {
  invariant(sc_core::sc_get_time_resolution() == sc_core::sc_time(1, sc_core::SC_PS),
            "the model needs a time resolution of 1 ps");
  sc_core::sc_spawn_options options;
  options.spawn_method();
  options.dont_initialize();
  options.set_sensitivity(&event_);
  sc_core::sc_spawn(
      [this, run = std::move(handler)] {
        due_ = Time::never();
        run();
      },
      sc_core::sc_gen_unique_name("timer"), &options);
}

}  // namespace hcasim

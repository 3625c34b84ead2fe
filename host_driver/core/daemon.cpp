#include "host_driver/core/daemon.hpp"

#include "host_driver/driver.hpp"

namespace hcasim {

struct Daemon::State {
  WaitQueue changed;
  bool wanted = false;
  bool working = false;
  bool stopping = false;
};

Daemon::Daemon(Driver& driver, std::string name, std::function<void()> work)
    : driver_(driver), state_(std::make_shared<State>(State{WaitQueue(driver.platform())})) {
  driver.platform().spawn(std::move(name), [state = state_, pass = std::move(work)] {
    for (;;) {
      state->changed.wait_until(nullptr, [&] { return state->wanted || state->stopping; });
      if (state->stopping) return;
      state->wanted = false;
      state->working = true;
      pass();
      state->working = false;
      state->changed.wake_all();
    }
  });
}

Daemon::~Daemon() {
  state_->stopping = true;
  if (!driver_.running()) return;
  state_->changed.wake_all();
  state_->changed.wait_until("a driver thread to stop", [&] { return !state_->working; });
}

void Daemon::kick() {
  state_->wanted = true;
  state_->changed.wake_all();
}

}  // namespace hcasim

#pragma once

#include <functional>
#include <memory>
#include <string>

namespace hcasim {

class Driver;

/// A thread that runs `work` once after each `kick`. Destroying it waits for the pass that is under way.
class Daemon {
 public:
  Daemon(Driver& driver, std::string name, std::function<void()> work);
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;
  ~Daemon();

  /// Does not yield, so a handler may call it.
  void kick();

 private:
  struct State;

  Driver& driver_;
  /// Shared with the thread, which outlives this object by a moment.
  std::shared_ptr<State> state_;
};

}  // namespace hcasim

#pragma once

#include <deque>
#include <functional>
#include <list>
#include <string>
#include <vector>

#include "bridges/exec/server/caller.hpp"

namespace hcasim::exec {

/// Listens to the programs, and lets simulated time pass from one event to the next when none of them is
/// about to make a call. It runs as the director of the nodes.
class Director {
 public:
  Director(Machine& machine, int listener) : machine_(machine), listener_(listener) {}

  void run(const std::function<bool()>& finished);
  std::vector<std::string> notes() const;

 private:
  /// A QP whose other end was in a process that died.
  struct Survivor {
    WallClock::time_point due;
    Node* node = nullptr;
    std::weak_ptr<QueuePair> qp;
  };

  void step();
  void alert_callers();
  Time next_event() const;
  bool must_wait_for(Time event);
  /// Returns whether anything came.
  bool listen(WallClock::duration patience);
  void accept_callers();
  void hear(Caller& caller);
  void hear_unmaps(UserContext& context);
  void release(Handle context);
  void disconnect_survivors(WallClock::time_point now);

  Machine& machine_;
  int listener_;
  std::list<Caller> callers_;
  std::deque<Survivor> survivors_;
  std::uint64_t released_contexts_ = 0;
  std::uint32_t releasing_ = 0;
  WallClock::time_point listened_;
  Time timer_;
  WallClock::time_point timer_due_;
};

}  // namespace hcasim::exec

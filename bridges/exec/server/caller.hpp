#pragma once

#include <array>
#include <map>
#include <memory>

#include "bridges/exec/server/thread_watch.hpp"
#include "bridges/exec/server/user_context.hpp"

namespace hcasim::exec {

/// What all callers share.
struct Machine {
  RunTrace trace;
  Cards cards;
  std::map<Handle, std::shared_ptr<UserContext>> contexts;
  Handle handles = 0;
  bool misses_unmaps = false;  ///< Some process could not be watched.
};

/// One connection: a thread of a program, and the simulated thread that makes its calls on one device.
class Caller {
 public:
  Caller(Machine& machine, Descriptor socket);

  // For the director.
  /// Negative while there is nothing to hear from it.
  int socket_to_watch() const { return busy_ || hung_up_ ? -1 : socket_.get(); }
  void receive();
  /// Ends a wait that has lasted long enough for the program to want control back.
  void check_wait(WallClock::time_point now);
  bool is_expected() const { return watch_.is_expected(); }
  bool holds_time() { return watch_.holds_time(); }
  /// Tells the simulated thread to sleep if the real one has gone to sleep. Returns true once for each sleep.
  bool follow_into_sleep();
  /// The program has been given something to act on.
  void alert(bool by_event);

  ThreadName who() const { return invocation_.who; }
  bool is_working() const { return busy_ && !is_waiting(); }
  bool is_waiting() const { return wait_ends_.has_value(); }
  bool is_finished() const { return hung_up_ && (!task_ || task_->finished()); }
  /// The same thread has called on another device.
  void stop_expecting() { watch_.on_call(); }

 private:
  void run();
  Answer carry_out();
  Answer open_device();
  std::shared_ptr<UnmapWatch> unmap_watch(std::vector<Descriptor>& files);
  void await_dma();
  void wake() const { card_->node.cpu.wake(thread_); }

  Machine& machine_;
  Descriptor socket_;
  Card* card_ = nullptr;
  std::shared_ptr<Task> task_;
  Cpu::Thread thread_ = 0;
  TrackId track_{};
  Invocation invocation_;
  ThreadWatch watch_;
  bool busy_ = false;
  bool hung_up_ = false;
  bool sleeping_ = false;  ///< The simulated thread sleeps, or has been told to.
  std::uint32_t instant_calls_ = 0;
  std::optional<WallClock::time_point> wait_ends_;
};

}  // namespace hcasim::exec

#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "bridges/exec/protocol.hpp"
#include "bridges/exec/server/run_trace.hpp"

namespace hcasim::exec {

using WallClock = std::chrono::steady_clock;

/// Decides whether simulated time stands still for a thread that is between two calls. It does while the
/// thread is on its way to the next, and does not once the thread sleeps, or runs on and on as if it watched
/// its memory. The measure is the thread's own CPU time, so that the load on the machine changes little.
class ThreadWatch {
 public:
  /// How often to ask `holds_time`.
  static constexpr std::chrono::microseconds interval{100};

  void name(ThreadName who);

  void on_call();
  /// `finds_nothing` is for an empty poll.
  void on_answer(Verb verb, bool finds_nothing);
  void on_event() { expect(false); }
  void on_memory_written(bool during_call);

  bool is_expected() const { return expected_; }
  bool holds_time();
  /// Whether it was asleep when time went on without it.
  bool fell_asleep() const { return asleep_; }

 private:
  void expect(bool briefly);
  bool is_running() const;
  std::optional<std::chrono::nanoseconds> cpu_time() const;

  std::string folder_;  ///< In /proc.
  bool expected_ = false;
  bool briefly_ = false;
  bool asleep_ = false;
  std::optional<Verb> last_verb_;
  /// The verb after which it was last seen to spin on its memory. It will likely do so again, unless its
  /// memory has been written already.
  std::optional<Verb> spins_after_;
  bool written_since_post_ = false;
  std::uint32_t writes_unanswered_ = 0;
  WallClock::time_point since_;
  std::optional<std::chrono::nanoseconds> first_cpu_time_;
};

}  // namespace hcasim::exec

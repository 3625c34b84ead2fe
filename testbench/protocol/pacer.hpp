#pragma once

#include <functional>
#include <memory>

#include "testbench/protocol/run_params.hpp"
#include "traces/event.hpp"

namespace hcasim {

/// Carries out a workload's events. It tells the pacer when each has ended, and never from within `issue`.
class EventSink {
 public:
  virtual ~EventSink() = default;

  /// `due` is when the application wanted it, which may have passed; an I/O's latency counts from then.
  /// The sink may take the event's contents.
  virtual void issue(Event& event, Time due) = 0;
  /// Whether events of this kind, which is not an I/O or a wait, do anything. If not they take no time.
  virtual bool acts_on(EventKind kind) const = 0;
  /// One of a process's streams has begun to wait for its events, or has ended that. For the rest of the time
  /// it computes, or has nothing to do.
  virtual void on_wait(std::uint32_t process, bool begins, Time at) = 0;
};

/// Decides when each event of a workload happens.
class Pacer {
 public:
  virtual ~Pacer() = default;

  /// Issues all that is due. Returns when to call it again if nothing ends before; never, if there is no such
  /// time.
  virtual Time advance(Time now) = 0;
  virtual void ended(const Event& event, Time at) = 0;
  /// Whether every event has ended.
  virtual bool done() const = 0;
  /// Events that have been issued and have not ended.
  virtual std::uint32_t in_flight() const = 0;
  /// Looks further ahead in the trace than it usually does. False if there is no more.
  virtual bool read_further() { return false; }
};

/// The workload's time 0 is `start`.
std::unique_ptr<Pacer> make_pacer(const ReplayParams& params, EventSource& events, EventSink& sink,
                                  Time start);
std::unique_ptr<Pacer> make_dependent_pacer(const ReplayParams& params, EventSource& events, EventSink& sink,
                                            Time start);

/// `from` plus a recorded time at the replay's speed. Throws InputError past the longest run.
Time after_recorded(Time from, Time recorded, const ReplayParams& params);

/// I/Os beyond this many wait in the trace and not in memory. Their wait still counts as latency.
inline constexpr std::uint32_t most_ios_in_flight = 16384;

}  // namespace hcasim

#pragma once

#include <exception>
#include <memory>

#include "model/sim_thread.hpp"
#include "testbench/protocol/pacer.hpp"

namespace hcasim {

/// Plays a workload's events into a sink, each at the time that the pace gives it.
class Replay {
 public:
  Replay(const ReplayParams& params, EventSink& sink) : params_(params), sink_(sink) {}

  // For the director.
  void start(EventSource& events);
  /// Returns when every event has ended. Throws InputError for a damaged trace.
  void wait();

  /// The event has ended, and what that lets start starts from within this call.
  void ended(const Event& event, Time at);
  /// The same for an event of another node than those that may follow it, which start from a timer.
  void ended_elsewhere(const Event& event, Time at);
  /// For when nothing can happen any more: whether there was more of the trace to look at.
  bool read_further();
  /// Ends the replay with events still open.
  void abandon();

  /// The present if an event is under way; otherwise when the next one starts, which may be never.
  Time idle_until() const { return !over_ && pacer_->in_flight() != 0 ? sim_now() : next_due_; }
  std::uint64_t events_ended() const { return events_ended_; }

 private:
  void advance(Time now);

  ReplayParams params_;
  EventSink& sink_;
  std::unique_ptr<Pacer> pacer_;
  Timer timer_{[this] { advance(sim_now()); }};
  Time next_due_ = Time::never();
  Time latest_end_;
  std::uint64_t events_ended_ = 0;
  bool over_ = true;
  Condition finished_;
  std::exception_ptr failure_;
};

}  // namespace hcasim

#include "testbench/protocol/replay.hpp"

namespace hcasim {

void Replay::start(EventSource& events) {
  pacer_ = make_pacer(params_, events, sink_, sim_now());
  over_ = false;
  advance(sim_now());
}

void Replay::wait() {
  if (!over_) finished_.wait();
  if (failure_) std::rethrow_exception(failure_);
  wait_until(latest_end_);
}

void Replay::ended(const Event& event, Time at) {
  ++events_ended_;
  pacer_->ended(event, at);
  advance(at);
}

void Replay::ended_elsewhere(const Event& event, Time at) {
  ++events_ended_;
  pacer_->ended(event, at);
  latest_end_ = std::max(latest_end_, at);
  timer_.run_at(at);
}

bool Replay::read_further() {
  if (!pacer_->read_further()) return false;
  timer_.run_at(sim_now());
  return true;
}

void Replay::abandon() {
  over_ = true;
  finished_.notify_at(sim_now());
}

void Replay::advance(Time now) {
  if (over_) return;
  try {
    next_due_ = pacer_->advance(now);
    timer_.run_at(next_due_);
  } catch (const InputError&) {
    failure_ = std::current_exception();  // SystemC would not let it leave a timer with its type.
  }
  // A thread whose clock is further ahead may have ended its I/O first.
  latest_end_ = std::max(latest_end_, now);
  if (pacer_->done() || failure_) abandon();
}

}  // namespace hcasim

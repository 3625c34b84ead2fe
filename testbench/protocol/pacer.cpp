#include "testbench/protocol/pacer.hpp"

namespace hcasim {
namespace {

/// Takes events in the trace's order and ignores its waits: in a closed loop, or at the recorded times.
class OrderedPacer final : public Pacer {
 public:
  OrderedPacer(const ReplayParams& params, EventSource& events, EventSink& sink, Time start)
      : params_(params),
        events_(events),
        sink_(sink),
        start_(start),
        limit_(params.pace == Pace::max ? params.depth : most_ios_in_flight) {
    fetch();
  }

  Time advance(Time now) override {
    for (; has_next_ && !blocked_ && in_flight_ < limit_; fetch()) {
      const Time due = params_.pace == Pace::max ? now : after_recorded(start_, next_.time, params_);
      if (due > now) return due;
      if (in_flight_++ == 0) sink_.on_wait(0, true, now);
      blocked_ = next_.kind != EventKind::io;  // What follows an mmap may depend on it.
      sink_.issue(next_, due);
    }
    return Time::never();
  }

  void ended(const Event& event, Time at) override {
    if (--in_flight_ == 0) sink_.on_wait(0, false, at);
    if (event.kind != EventKind::io) blocked_ = false;
  }

  bool done() const override { return !has_next_ && in_flight_ == 0; }
  std::uint32_t in_flight() const override { return in_flight_; }

 private:
  void fetch() {
    do {
      has_next_ = events_.next(next_);
    } while (has_next_ && next_.kind != EventKind::io &&
             (next_.kind == EventKind::wait || !sink_.acts_on(next_.kind)));
  }

  ReplayParams params_;
  EventSource& events_;
  EventSink& sink_;
  Time start_;
  std::uint32_t limit_;
  Event next_;
  bool has_next_ = false;
  bool blocked_ = false;
  std::uint32_t in_flight_ = 0;
};

}  // namespace

Time after_recorded(Time from, Time recorded, const ReplayParams& params) {
  if (static_cast<double>(recorded.ps) / params.speed > static_cast<double>((max_simulated_time - from).ps)) {
    throw InputError({"workload.speed"},
                     "at this speed the replay would last more than the limit of 100 days");
  }
  return from + (params.speed == 1 ? recorded : recorded.scaled(1 / params.speed));
}

std::unique_ptr<Pacer> make_pacer(const ReplayParams& params, EventSource& events, EventSink& sink,
                                  Time start) {
  if (params.pace == Pace::dependent) return make_dependent_pacer(params, events, sink, start);
  return std::make_unique<OrderedPacer>(params, events, sink, start);
}

}  // namespace hcasim

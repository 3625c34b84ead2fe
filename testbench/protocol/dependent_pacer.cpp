#include <algorithm>
#include <list>
#include <queue>
#include <utility>
#include <vector>

#include "testbench/protocol/pacer.hpp"

namespace hcasim {
namespace {

/// Runs each stream as its program did: an event starts when the one before has returned and the compute gap
/// between them has passed. The time that calls took in the recording is replaced by their simulated time.
class DependentPacer final : public Pacer {
 public:
  DependentPacer(const ReplayParams& params, EventSource& events, EventSink& sink, Time start)
      : params_(params), events_(events), sink_(sink), start_(start) {
    read_ahead();
  }

  Time advance(Time now) override {
    while (!ready_.empty() && in_flight_ < most_ios_in_flight) {
      const auto [due, number] = ready_.top();
      if (due > now) return due;
      ready_.pop();
      start_event(number, due);
      read_ahead();
    }
    return Time::never();
  }

  void ended(const Event& event, Time at) override {
    --in_flight_;
    Stream& stream = streams_[event.stream];
    if (event.kind == EventKind::io && event.async) {
      stream.open_tags.erase(std::find(stream.open_tags.begin(), stream.open_tags.end(), event.tag));
      if (stream.state != State::waiting || is_open(stream, stream.awaited)) return;
    }
    resume(event.stream, at);
  }

  bool done() const override { return buffered_ == 0 && in_flight_ == 0; }
  std::uint32_t in_flight() const override { return in_flight_; }
  bool program_waits() const override { return blocked_streams_ != 0; }

 private:
  /// Streams may drift this many events apart; one that gets further ahead waits for the others.
  static constexpr std::size_t window = 32768;

  enum class State : std::uint8_t { idle, scheduled, calling, waiting };
  struct Stream {
    std::list<Event> events;
    State state = State::idle;
    Time returned;         ///< When its last call returned, here
    Time recorded_return;  ///< and in the recording.
    std::vector<std::uint64_t> open_tags;
    std::uint64_t awaited = 0;
  };
  using Turn = std::pair<Time, std::uint32_t>;

  static bool is_open(const Stream& stream, std::uint64_t tag) {
    return tag == 0
               ? !stream.open_tags.empty()
               : std::find(stream.open_tags.begin(), stream.open_tags.end(), tag) != stream.open_tags.end();
  }

  void read_ahead() {
    for (Event event; buffered_ < window && !exhausted_;) {
      exhausted_ = !events_.next(event);
      if (exhausted_) return;
      const std::uint32_t number = event.stream;
      if (number >= streams_.size()) streams_.resize(number + 1, {.returned = start_});
      streams_[number].events.push_back(std::exchange(event, {}));
      ++buffered_;
      if (streams_[number].state == State::idle) schedule(number);
    }
  }

  void schedule(std::uint32_t number) {
    Stream& stream = streams_[number];
    stream.state = stream.events.empty() ? State::idle : State::scheduled;
    if (stream.events.empty()) return;
    const Time compute = std::max(stream.events.front().time - stream.recorded_return, Time{});
    ready_.emplace(after_recorded(stream.returned, compute, params_), number);
  }

  void resume(std::uint32_t number, Time at) {
    --blocked_streams_;
    streams_[number].returned = std::max(streams_[number].returned, at);
    schedule(number);
  }

  void start_event(std::uint32_t number, Time due) {
    Stream& stream = streams_[number];
    Event event = std::move(stream.events.front());
    stream.events.pop_front();
    --buffered_;
    stream.returned = due;
    stream.recorded_return = event.time + std::min(event.duration, max_simulated_time - event.time);

    if (event.kind == EventKind::wait && is_open(stream, event.tag)) {
      stream.state = State::waiting;
      stream.awaited = event.tag;
      ++blocked_streams_;
      return;
    }
    if (event.kind != EventKind::io && (event.kind == EventKind::wait || !sink_.acts_on(event.kind)))
      return schedule(number);

    ++in_flight_;
    stream.state = State::calling;
    if (event.kind == EventKind::io && event.async) {
      stream.open_tags.push_back(event.tag);
      schedule(number);
    } else {
      ++blocked_streams_;
    }
    sink_.issue(event, due);
  }

  ReplayParams params_;
  EventSource& events_;
  EventSink& sink_;
  Time start_;
  std::vector<Stream> streams_;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> ready_;
  std::size_t buffered_ = 0;
  std::uint32_t in_flight_ = 0;
  std::uint32_t blocked_streams_ = 0;
  bool exhausted_ = false;
};

}  // namespace

std::unique_ptr<Pacer> make_dependent_pacer(const ReplayParams& params, EventSource& events, EventSink& sink,
                                            Time start) {
  return std::make_unique<DependentPacer>(params, events, sink, start);
}

}  // namespace hcasim

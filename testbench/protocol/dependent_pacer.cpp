#include <algorithm>
#include <deque>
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
    for (const std::uint64_t events_of_rank : params.events_of_ranks) ranks_.push_back({events_of_rank});
    for (std::uint32_t process = 0; process < ranks_.size(); ++process) read_next_of(process);
    read_ahead();
  }

  Time advance(Time now) override {
    // A rank that was held back could be the one that all those in flight wait for.
    while (!ready_.empty() && (in_flight_ < most_ios_in_flight || !ranks_.empty())) {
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
    if (event.async) {
      stream.open_tags.erase(std::find(stream.open_tags.begin(), stream.open_tags.end(), event.tag));
      if (stream.state != State::waiting || is_open(stream, stream.awaited)) return;
    }
    resume(event.stream, at);
  }

  bool done() const override { return buffered_ == 0 && in_flight_ == 0; }
  std::uint32_t in_flight() const override { return in_flight_; }

  bool read_further() override {
    if (exhausted_) return false;
    window_ *= 2;
    read_ahead();
    return true;
  }

 private:
  enum class State : std::uint8_t { idle, scheduled, calling, waiting };
  struct Stream {
    std::list<Event> events;
    std::uint32_t process = 0;
    State state = State::idle;
    Time returned;         ///< When its last call returned, here
    Time recorded_return;  ///< and in the recording.
    std::vector<std::uint64_t> open_tags;
    std::uint64_t awaited = 0;
  };
  struct RankEvents {
    std::uint64_t unread = 0;
    std::uint64_t buffered = 0;
  };
  using Turn = std::pair<Time, std::uint32_t>;

  static bool is_open(const Stream& stream, std::uint64_t tag) {
    return tag == 0
               ? !stream.open_tags.empty()
               : std::find(stream.open_tags.begin(), stream.open_tags.end(), tag) != stream.open_tags.end();
  }

  bool read_one() {
    Event event;
    exhausted_ = exhausted_ || !events_.next(event);
    if (exhausted_) return false;
    if (!ranks_.empty()) {
      --ranks_[event.process].unread;
      ++ranks_[event.process].buffered;
    }
    const std::uint32_t number = event.stream;
    if (number >= streams_.size()) streams_.resize(number + 1, {.returned = start_});
    streams_[number].events.push_back(std::move(event));
    ++buffered_;
    if (streams_[number].state == State::idle) schedule(number);
    return true;
  }

  void read_ahead() {
    while (buffered_ < window_ && read_one()) {
    }
  }

  /// Others may wait for a rank, so it is not left waiting for the window to reach its next event.
  void read_next_of(std::uint32_t process) {
    constexpr std::size_t most_buffered = 2'000'000;
    if (ranks_.empty()) return;
    while (ranks_[process].buffered == 0 && ranks_[process].unread != 0 && buffered_ < most_buffered &&
           read_one()) {
    }
  }

  void schedule(std::uint32_t number) {
    Stream& stream = streams_[number];
    stream.state = stream.events.empty() ? State::idle : State::scheduled;
    if (stream.events.empty()) return read_next_of(stream.process);
    const Time compute = std::max(stream.events.front().time - stream.recorded_return, Time{});
    ready_.emplace(after_recorded(stream.returned, compute, params_), number);
  }

  void resume(std::uint32_t number, Time at) {
    sink_.on_wait(streams_[number].process, false, at);
    streams_[number].returned = std::max(streams_[number].returned, at);
    schedule(number);
  }

  void start_event(std::uint32_t number, Time due) {
    Stream& stream = streams_[number];
    Event event = std::move(stream.events.front());
    stream.events.pop_front();
    --buffered_;
    if (!ranks_.empty()) --ranks_[event.process].buffered;
    stream.process = event.process;
    stream.returned = due;
    stream.recorded_return = event.time + std::min(event.duration, max_simulated_time - event.time);

    if (event.kind == EventKind::wait && is_open(stream, event.tag)) {
      stream.state = State::waiting;
      stream.awaited = event.tag;
      sink_.on_wait(stream.process, true, due);
      return;
    }
    if (event.kind != EventKind::io && (event.kind == EventKind::wait || !sink_.acts_on(event.kind))) {
      sink_.on_wait(stream.process, true, due);
      return resume(number, due);
    }

    ++in_flight_;
    stream.state = State::calling;
    if (event.async) {
      stream.open_tags.push_back(event.tag);
      schedule(number);
    } else {
      sink_.on_wait(stream.process, true, due);
    }
    sink_.issue(event, due);
  }

  const ReplayParams& params_;
  EventSource& events_;
  EventSink& sink_;
  Time start_;
  /// Streams may drift this many events apart; one that gets further ahead waits for the others.
  std::size_t window_ = 32768;
  std::deque<Stream> streams_;
  std::vector<RankEvents> ranks_;  ///< By process; empty unless ranks wait for each other.
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> ready_;
  std::size_t buffered_ = 0;
  std::uint32_t in_flight_ = 0;
  bool exhausted_ = false;
};

}  // namespace

std::unique_ptr<Pacer> make_dependent_pacer(const ReplayParams& params, EventSource& events, EventSink& sink,
                                            Time start) {
  return std::make_unique<DependentPacer>(params, events, sink, start);
}

}  // namespace hcasim

#pragma once

#include <deque>

#include "bridges/record/log_entry.hpp"
#include "traces/event.hpp"

namespace hcasim::record {

/// The events that a process's entries have become. Their times never go back, even where threads overlap.
class EventQueue {
 public:
  /// `origin` is the clock reading that becomes time 0.
  explicit EventQueue(std::uint64_t origin) : origin_(origin) {}

  /// Gives `event` the time and duration of `entry`.
  void add(const LogEntry& entry, Event event) {
    latest_ = std::max({latest_, origin_, entry.start});
    event.time = Time::from_ns(static_cast<std::int64_t>(latest_ - origin_));
    event.duration =
        Time::from_ns(static_cast<std::int64_t>(std::max(latest_, entry.start + entry.duration) - latest_));
    events_.push_back(std::move(event));
  }

  /// With a tag the I/O is asynchronous.
  void add_io(const LogEntry& entry, bool fills, Operands buffer, std::uint64_t tag = 0) {
    add_io(entry, {.direction = fills ? Direction::read : Direction::write,
                   .async = tag != 0,
                   .size = buffer.size,
                   .address = VirtualAddress{buffer.address},
                   .tag = tag});
  }

  /// One that is too large for the format becomes several.
  void add_io(const LogEntry& entry, const Event& io) {
    for (std::uint64_t done = 0; done < io.size; done += max_io_size) {
      Event piece = io;
      piece.size = std::min(io.size - done, max_io_size);
      piece.address = io.address.value() + done;
      add(entry, std::move(piece));
    }
  }

  void add_wait(const LogEntry& entry, std::uint64_t tag) {
    add(entry, {.kind = EventKind::wait, .tag = tag});
  }
  std::uint64_t new_tag() { return ++tags_; }

  bool take(Event& event) {
    if (events_.empty()) return false;
    event = std::move(events_.front());
    events_.pop_front();
    return true;
  }

 private:
  std::uint64_t origin_;
  std::uint64_t latest_ = 0;
  std::uint64_t tags_ = 0;
  std::deque<Event> events_;
};

}  // namespace hcasim::record

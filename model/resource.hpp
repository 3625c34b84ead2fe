#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "base/units.hpp"

// Shared resources book their time by arithmetic, and need no process. Each booking returns when it starts.

namespace hcasim {

/// How long a resource has been busy. A reading of several like units gives their mean.
struct ResourceUse {
  std::string name;
  Time busy;
};

/// Serves one thing at a time, in the order of booking.
class SerialUnit {
 public:
  /// For work that is ready at about the present time.
  Time book(Time ready, Time duration) {
    const Time start = std::max(ready, free_);
    free_ = start + duration;
    busy_ += duration;
    return start;
  }

  /// For short work that may be ready only a little later. Its time is taken from `now`, so that it leaves
  /// no gap which work that is ready sooner could have used.
  Time book_ahead(Time now, Time ready, Time duration) {
    const Time start = std::max(ready, free_);
    book(now, duration);
    return start;
  }

  /// Keeps the unit idle.
  void hold_until(Time time) { free_ = std::max(free_, time); }
  Time free_at() const { return free_; }
  /// Leaves out what is booked beyond `now`.
  Time busy(Time now) const { return std::max(busy_ - std::max(free_ - now, Time{}), Time{}); }

 private:
  Time free_;
  Time busy_;
};

/// Several like units, of which work takes the one that is free first. A pool of none keeps nothing waiting.
class UnitPool {
 public:
  explicit UnitPool(std::uint32_t units) : free_(units) {}

  bool empty() const { return free_.empty(); }
  /// When work that is ready then could start.
  Time start_of(Time ready) const { return empty() ? ready : std::max(ready, free_.front()); }
  void book(Time ready, Time duration) {
    if (empty()) return;
    const Time end = start_of(ready) + duration;
    std::pop_heap(free_.begin(), free_.end(), std::greater<>());
    free_.back() = end;
    std::push_heap(free_.begin(), free_.end(), std::greater<>());
    busy_ += duration;
  }

  /// The mean over the units, without what is booked beyond `now`.
  Time busy(Time now) const {
    Time total = busy_;
    for (const Time free : free_) total -= std::max(free - now, Time{});
    return empty() ? Time{} : std::max(total, Time{}) / free_.size();
  }

 private:
  std::vector<Time> free_;  ///< A heap, with the earliest first.
  Time busy_;
};

/// One direction of a bus or link. Payload queues in bursts; control traffic slips in between two of its
/// packets, and takes its time from the payload that follows.
class Channel {
 public:
  Time book_payload(Time ready, Time duration) {
    const Time start = all_.book(ready, duration);
    if (start > payload_end_) payload_begin_ = start;
    payload_end_ = start + duration;
    return start;
  }

  /// `packet` is how long one packet of payload takes; on average half of one is left.
  Time book_control(Time now, Time ready, Time duration, Time packet) {
    const Time start = slip_in(now, ready, duration);
    const bool meets_payload = start < payload_end_ && start > payload_begin_;
    if (!meets_payload) return start;
    return std::min(payload_end_, start + Time{packet.ps >> 1});
  }
  /// The same where payload can make way at any moment.
  Time slip_in(Time now, Time ready, Time duration) {
    const Time start = std::max(ready, control_free_);
    control_free_ = std::max(now, control_free_) + duration;
    all_.book(now, duration);
    return start;
  }

  void hold_until(Time time) { all_.hold_until(time); }
  Time busy(Time now) const { return all_.busy(now); }

 private:
  SerialUnit all_;
  Time control_free_;  ///< Control traffic is booked ahead, as in `SerialUnit::book_ahead`.
  /// The latest stretch of bursts that follow each other without a gap.
  Time payload_begin_;
  Time payload_end_;
};

}  // namespace hcasim

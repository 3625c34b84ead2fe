#pragma once

#include <algorithm>

#include "base/units.hpp"

namespace hcasim {

/// Divides a rank's time. It computes unless it is in a call. There it registers while its mode is at work,
/// and otherwise waits: for its peer, the transfer or a copy.
class TimeSplit {
 public:
  struct Totals {
    Time compute;
    Time waiting;
    Time registration;
  };

  /// Forgets the time up to then.
  void restart(Time at) {
    totals_ = {};
    reached_ = at;
    at_last_return_ = {};
  }
  void mark_call(bool begins, Time at) {
    advance(at);
    calls_ += begins ? 1 : -1;
    if (!begins) at_last_return_ = totals_;
  }
  void mark_registration(bool begins, Time at) {
    advance(at);
    registrations_ += begins ? 1 : -1;
  }
  /// The call that is ending then took `duration`, all of which was of another kind than waiting.
  void reassign(Time Totals::* kind, Time duration, Time at) {
    advance(at);
    const Time moved = std::min(duration, totals_.waiting);
    totals_.waiting -= moved;
    totals_.*kind += moved;
  }

  bool is_in_a_call() const { return calls_ != 0; }
  /// Up to the return of its last call.
  const Totals& totals() const { return at_last_return_; }

 private:
  void advance(Time at) {
    const Time passed = std::max(at - reached_, Time{});
    reached_ += passed;
    if (calls_ == 0) {
      totals_.compute += passed;
    } else if (registrations_ != 0) {
      totals_.registration += passed;
    } else {
      totals_.waiting += passed;
    }
  }

  Totals totals_;
  Totals at_last_return_;
  Time reached_;
  int calls_ = 0;
  int registrations_ = 0;
};

}  // namespace hcasim

#pragma once

#include <functional>
#include <systemc>

#include "base/units.hpp"

// The model's view of the SystemC kernel. It needs the default time resolution of one picosecond.

namespace hcasim {

inline Time from_sc(const sc_core::sc_time& time) { return {static_cast<std::int64_t>(time.value())}; }
inline sc_core::sc_time to_sc(Time time) {
  // from_value is a call into the library, on every transaction; scaling is inline, and exact up to 37
  // minutes.
  static const sc_core::sc_time picosecond = sc_core::sc_time::from_value(1);
  if (time.ps >> 51 == 0) return picosecond * static_cast<double>(time.ps);
  return sc_core::sc_time::from_value(static_cast<sc_dt::uint64>(time.ps));
}
inline Time sim_now() { return from_sc(sc_core::sc_get_curr_simcontext()->time_stamp()); }

/// A method process that runs at the earliest time asked for. Its handler looks at what is due, and asks
/// again.
class Timer {
 public:
  explicit Timer(std::function<void()> handler);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;

  void run_at(Time time) {
    if (time >= due_) return;
    due_ = time;
    event_.notify(to_sc(std::max(time - sim_now(), Time{})));
  }

 private:
  sc_core::sc_event event_;
  Time due_ = Time::never();
};

}  // namespace hcasim

#pragma once

#include <functional>
#include <systemc>
#include <type_traits>

#include "base/units.hpp"

// The model's view of the SystemC kernel. It needs the default time resolution of one picosecond.

namespace hcasim {

inline Time from_sc(const sc_core::sc_time& time) { return {static_cast<std::int64_t>(time.value())}; }
// Every transaction needs these two. SystemC's own ways to them are calls, which took a tenth of a run.
inline sc_core::sc_time to_sc(Time time) {
  static_assert(std::is_standard_layout_v<sc_core::sc_time> &&
                sizeof(sc_core::sc_time) == sizeof(sc_dt::uint64));
  sc_core::sc_time converted;
  *reinterpret_cast<sc_dt::uint64*>(&converted) = static_cast<sc_dt::uint64>(time.ps);
  return converted;
}
/// Only once some SystemC object exists.
inline Time sim_now() { return from_sc(sc_core::sc_curr_simcontext->time_stamp()); }

/// Between a moment and the delay that TLM annotates for it.
inline sc_core::sc_time delay_until(Time time) { return to_sc(time - sim_now()); }
inline Time time_after(const sc_core::sc_time& delay) { return sim_now() + from_sc(delay); }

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
    event_.notify(delay_until(std::max(time, sim_now())));
  }

 private:
  sc_core::sc_event event_;
  Time due_ = Time::never();
};

}  // namespace hcasim

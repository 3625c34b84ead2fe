#pragma once

#include <cstdint>
#include <functional>
#include <systemc>
#include <type_traits>
#include <vector>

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
/// SystemC's clock, or the agenda's own once that runs ahead.
inline const sc_core::sc_time* model_clock = &sc_core::sc_time_stamp();
inline Time sim_now() { return from_sc(*model_clock); }

/// Between a moment and the delay that TLM annotates for it.
inline sc_core::sc_time delay_until(Time time) { return to_sc(time - sim_now()); }
inline Time time_after(const sc_core::sc_time& delay) { return sim_now() + from_sc(delay); }

class MemoryPoll;
class Timer;

/// Runs every timer of the simulation from one SystemC method. SystemC leaves the order of simultaneous
/// events open; here they run in the order in which their timers were made, so an idle event changes nothing.
class Agenda {
 public:
  static Agenda& get();

  /// When the next timer is due; never, if none is set.
  Time next() const { return heap_[root].due; }
  /// How many timers have run.
  std::uint64_t steps() const { return steps_; }
  /// The next timer waits for a new delta cycle, so that a signal which was just written has changed by then.
  void end_delta_cycle() { horizon_ = before_all; }
  /// Makes `sc_start` return before the next timer runs.
  void pause();
  /// The same, once that many timers have run.
  void pause_at_step(std::uint64_t step) { pause_at_ = step; }
  /// From now on the timers run from a SystemC thread, so that a handler may wait. While it does, the others
  /// are held up. Call it during elaboration.
  void run_from_thread();
  /// For a simulation in which no other SystemC process keeps time. From now on the agenda goes straight from
  /// one timer to the next on a clock of its own, and SystemC's catches up at a pause or a new delta cycle.
  void run_ahead();
  /// Software has run outside the agenda, and may have stored something that a MemoryPoll waits for.
  void note_software_ran();

 private:
  friend class Timer;
  friend class MemoryPoll;
  struct Entry {
    Time due = Time::never();
    Timer* timer = nullptr;

    bool precedes(const Entry& other) const;
  };

  static constexpr Time before_all{-1};
  static constexpr std::size_t root = 1;

  Agenda();
  void schedule(Timer& timer, Time due);
  void remove(Timer& timer);
  void place(std::size_t position, Entry entry);
  void sift_up(std::size_t position, Entry entry);
  void sift_down(std::size_t position, Entry entry);
  void remove_first();
  void run_due();
  void wake_at_next_timer();
  bool skip_to(Timer& timer, Time due);

  /// Has room for every timer. An entry before all others and one after them spare the loops a check.
  std::vector<Entry> heap_{{before_all}, {}};
  std::size_t last_ = 0;
  std::vector<MemoryPoll*> polls_;
  sc_core::sc_event event_;
  sc_core::sc_time own_clock_;
  Time horizon_ = before_all;  ///< The timers up to this time run before the kernel has its turn again.
  std::uint64_t timers_made_ = 0;
  std::uint64_t steps_ = 0;
  std::uint64_t pause_at_ = 0;
  bool in_thread_ = false;
  bool running_ = false;
};

/// Runs its handler at the earliest time asked for. The handler looks at what is due, and asks again.
class Timer {
 public:
  enum class Order : std::uint8_t { as_made, after_the_model };

  explicit Timer(std::function<void()> handler, Order order = Order::as_made);
  Timer(const Timer&) = delete;
  Timer& operator=(const Timer&) = delete;
  ~Timer();

  void run_at(Time time) {
    if (time < due_) agenda_.schedule(*this, time);
  }
  void cancel() {
    if (due_ != Time::never()) agenda_.remove(*this);
  }
  /// For its own handler, in place of `run_at` and a return: if nothing else would happen before then, the
  /// clock moves on, and the handler may go on at once.
  bool skip_to(Time time) { return agenda_.skip_to(*this, time); }

 private:
  friend class Agenda;
  friend class MemoryPoll;

  Agenda& agenda_ = Agenda::get();
  std::function<void()> handler_;
  std::uint64_t rank_;  ///< Of timers that are due together, the lowest runs first.
  Time due_ = Time::never();
  std::size_t position_ = 0;  ///< In the agenda's heap, while it is set.
  bool may_store_;            ///< Its handler may change what a MemoryPoll reads.
};

inline bool Agenda::Entry::precedes(const Entry& other) const {
  return due < other.due || (due == other.due && timer->rank_ < other.timer->rank_);
}

inline bool Agenda::skip_to(Timer& timer, Time due) {
  const bool is_next = Entry{due, &timer}.precedes(heap_[root]) && timer.due_ == Time::never();
  if (!is_next || due > horizon_ || due < sim_now() || steps_ + 1 == pause_at_ || !polls_.empty())
    return false;
  own_clock_ = to_sc(due);
  ++steps_;
  return true;
}

/// Hardware that reads host memory at intervals. While nothing else happens it could find nothing new, so it
/// rests then, and does not keep the simulation going.
class MemoryPoll {
 public:
  MemoryPoll(Time interval, std::function<void()> read);
  ~MemoryPoll() { std::erase(Agenda::get().polls_, this); }

 private:
  friend class Agenda;
  Time interval_;
  Timer timer_;
};

}  // namespace hcasim

#include "model/kernel.hpp"

#include <utility>

#include "base/error.hpp"

namespace hcasim {

Agenda& Agenda::get() {
  static auto* agenda = new Agenda;  // Never destroyed: timers of static objects may outlive any other.
  return *agenda;
}

Agenda::Agenda() {
  invariant(sc_core::sc_get_time_resolution() == sc_core::sc_time(1, sc_core::SC_PS),
            "the model needs a time resolution of 1 ps");
  sc_core::sc_spawn_options options;
  options.spawn_method();
  options.dont_initialize();
  options.set_sensitivity(&event_);
  const auto method = [this] {
    if (!in_thread_) run_due();
  };
  sc_core::sc_spawn(method, sc_core::sc_gen_unique_name("agenda"), &options);
}

void Agenda::run_from_thread() {
  if (std::exchange(in_thread_, true)) return;
  sc_core::sc_spawn_options options;
  options.set_stack_size(static_cast<int>(mib));
  const auto thread = [this] {
    while (true) {
      run_due();
      sc_core::wait(event_);
    }
  };
  sc_core::sc_spawn(thread, sc_core::sc_gen_unique_name("agenda_thread"), &options);
}

void Agenda::run_ahead() {
  own_clock_ = *model_clock;
  model_clock = &own_clock_;
  lead_limit_ = max_simulated_time;
}

void Agenda::pause() {
  end_delta_cycle();
  sc_core::sc_pause();
}

inline void Agenda::place(std::size_t position, Entry entry) {
  heap_[position] = entry;
  entry.timer->position_ = position;
}

inline void Agenda::sift_up(std::size_t position, Entry entry) {
  while (position > 0 && entry.precedes(heap_[(position - 1) / 2])) {
    place(position, heap_[(position - 1) / 2]);
    position = (position - 1) / 2;
  }
  place(position, entry);
}

void Agenda::schedule(Timer& timer, Time due) {
  const Entry entry{std::max(due, sim_now()), &timer};
  std::size_t position = timer.position_;
  if (std::exchange(timer.due_, entry.due) == Time::never()) {
    position = heap_.size();
    heap_.push_back(entry);
  }
  sift_up(position, entry);
  if (!running_) [[unlikely]]
    wake_at_next_timer();
}

[[gnu::noinline]] void Agenda::wake_at_next_timer() {
  const Time kernel_now = from_sc(sc_core::sc_time_stamp());
  event_.notify(to_sc(std::max(next(), kernel_now) - kernel_now));
}

void Agenda::remove(Timer& timer) {
  timer.due_ = Time::never();
  const Entry last = heap_.back();
  heap_.pop_back();
  if (last.timer == &timer) return;
  // The gap sinks to a leaf, and the last entry rises from there.
  std::size_t gap = timer.position_;
  for (std::size_t child = 2 * gap + 1; child < heap_.size(); child = 2 * gap + 1) {
    if (child + 1 < heap_.size() && heap_[child + 1].precedes(heap_[child])) ++child;
    place(gap, heap_[child]);
    gap = child;
  }
  sift_up(gap, last);
}

[[gnu::noinline]] void Agenda::note_software_ran() {
  for (MemoryPoll* poll : polls_) poll->timer_.run_at(sim_now() + poll->interval_);
}

[[gnu::flatten]] void Agenda::run_due() {
  running_ = true;
  interrupted_ = false;
  while (!interrupted_ && (next() < lead_limit_ || next() <= sim_now())) {
    Timer& timer = *heap_.front().timer;
    own_clock_ = to_sc(timer.due_);
    remove(timer);
    if (!polls_.empty() && timer.may_store_) [[unlikely]]
      note_software_ran();
    timer.handler_();
    if (++steps_ == pause_at_) pause();
  }
  running_ = false;
  if (!heap_.empty()) wake_at_next_timer();
}

Timer::Timer(std::function<void()> handler, Order order)
    : handler_(std::move(handler)), rank_(agenda_.timers_made_++), may_store_(order == Order::as_made) {
  constexpr std::uint64_t beyond_all_others = std::uint64_t{1} << 63;
  if (order == Order::after_the_model) rank_ += beyond_all_others;
}

MemoryPoll::MemoryPoll(Time interval, std::function<void()> read)
    : interval_(interval), timer_(std::move(read)) {
  timer_.may_store_ = false;
  timer_.run_at(sim_now() + interval);
  Agenda::get().polls_.push_back(this);
}

}  // namespace hcasim

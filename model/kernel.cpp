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
}

[[gnu::noinline]] void Agenda::pause() {
  end_delta_cycle();
  sc_core::sc_pause();
}

inline void Agenda::place(std::size_t position, Entry entry) {
  heap_[position] = entry;
  entry.timer->position_ = position;
}

inline void Agenda::sift_up(std::size_t position, Entry entry) {
  for (; entry.precedes(heap_[position / 2]); position /= 2) place(position, heap_[position / 2]);
  place(position, entry);
}

inline void Agenda::sift_down(std::size_t position, Entry entry) {
  for (std::size_t child = 2 * position; child <= last_; child = 2 * position) {
    if (heap_[child + 1].precedes(heap_[child])) ++child;
    if (entry.precedes(heap_[child])) break;
    place(position, heap_[child]);
    position = child;
  }
  place(position, entry);
}

void Agenda::schedule(Timer& timer, Time due) {
  const std::size_t position = timer.due_ == Time::never() ? ++last_ : timer.position_;
  timer.due_ = std::max(due, sim_now());
  sift_up(position, {timer.due_, &timer});
  if (!running_) [[unlikely]]
    wake_at_next_timer();
}

[[gnu::noinline]] void Agenda::wake_at_next_timer() {
  const Time kernel_now = from_sc(sc_core::sc_time_stamp());
  event_.notify(to_sc(std::max(next(), kernel_now) - kernel_now));
}

inline void Agenda::remove_first() {
  heap_[root].timer->due_ = Time::never();
  const Entry moved = std::exchange(heap_[last_--], {});
  if (last_ != 0) sift_down(root, moved);
}

void Agenda::remove(Timer& timer) {
  for (std::size_t position = timer.position_; position != root; position /= 2)
    place(position, heap_[position / 2]);
  place(root, {timer.due_, &timer});
  remove_first();
}

[[gnu::noinline]] void Agenda::note_software_ran() {
  for (MemoryPoll* poll : polls_) poll->timer_.run_at(sim_now() + poll->interval_);
}

void Agenda::run_due() {
  running_ = true;
  horizon_ = model_clock == &own_clock_ ? max_simulated_time - Time{1} : sim_now();
  while (next() <= horizon_) {
    Timer& timer = *heap_[root].timer;
    own_clock_ = to_sc(next());
    remove_first();
    if (!polls_.empty() && timer.may_store_) [[unlikely]]
      note_software_ran();
    timer.handler_();
    if (++steps_ == pause_at_) pause();
  }
  running_ = false;
  if (last_ != 0) wake_at_next_timer();
}

Timer::Timer(std::function<void()> handler, Order order)
    : handler_(std::move(handler)), rank_(agenda_.timers_made_++), may_store_(order == Order::as_made) {
  constexpr std::uint64_t beyond_all_others = std::uint64_t{1} << 63;
  if (order == Order::after_the_model) rank_ += beyond_all_others;
  agenda_.heap_.emplace_back();
}

Timer::~Timer() {
  cancel();
  agenda_.heap_.pop_back();
}

MemoryPoll::MemoryPoll(Time interval, std::function<void()> read)
    : interval_(interval), timer_(std::move(read)) {
  timer_.may_store_ = false;
  timer_.run_at(sim_now() + interval);
  Agenda::get().polls_.push_back(this);
}

}  // namespace hcasim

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

void Agenda::pause() {
  end_delta_cycle();
  sc_core::sc_pause();
}

inline void Agenda::place(std::size_t position, const Entry& entry) {
  heap_[position] = entry;
  entry.timer->position_ = position;
}

inline void Agenda::sift_up(std::size_t position, const Entry& entry) {
  while (position > 0 && entry.precedes(heap_[(position - 1) / 2])) {
    place(position, heap_[(position - 1) / 2]);
    position = (position - 1) / 2;
  }
  place(position, entry);
}

void Agenda::schedule(Timer& timer, Time due) {
  if (timer.due_ == Time::never()) {
    timer.position_ = heap_.size();
    heap_.emplace_back();
  }
  timer.due_ = std::max(due, sim_now());
  sift_up(timer.position_, {timer.due_, timer.rank_, &timer});
  if (!running_) event_.notify(delay_until(next()));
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

void Agenda::note_software_ran() {
  for (MemoryPoll* poll : polls_) poll->timer_.run_at(sim_now() + poll->interval_);
}

void Agenda::run_due() {
  running_ = true;
  interrupted_ = false;
  while (next() <= sim_now() && !interrupted_) {
    Timer& timer = *heap_.front().timer;
    remove(timer);
    if (!polls_.empty() && timer.may_store_) [[unlikely]]
      note_software_ran();
    timer.handler_();
    if (++steps_ == pause_at_) pause();
  }
  running_ = false;
  if (!heap_.empty()) event_.notify(delay_until(std::max(next(), sim_now())));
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

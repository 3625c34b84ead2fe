#include "model/adapter/queues/event_unit.hpp"

#include <bit>

namespace hcasim {

EventUnit::EventUnit(const AdapterParams& params, HostAccess& host, PostedWrites& posted, InterruptPins pins)
    : params_(params.engines), host_(host), posted_(posted), pins_(pins) {}

void EventUnit::open(Eqn eqn, const EqContext& context) {
  queues_[raw(eqn)] = {.context = context, .open = true};
}

void EventUnit::close_all() {
  queues_ = {};
  routes_ = {};
  firing_ = 0;
  cause_ = 0;
}

void EventUnit::route(std::uint64_t mask, Eqn eqn, bool unmap) {
  for (std::size_t type = 0; type < routes_.size(); ++type) {
    if ((mask >> type & 1) != 0) routes_[type] = unmap ? std::nullopt : std::optional(eqn);
  }
}

void EventUnit::post(const Eqe& event, Time ready) {
  if (const std::optional<Eqn> eqn = routes_[raw(event.type)]) post_to(*eqn, event, ready);
}

void EventUnit::post_page_fault(const TptAccess& access, Time ready) {
  const std::optional<Eqn> eqn = routes_[raw(EventType::page_fault)];
  if (!eqn || !is_open(*eqn)) return;
  if (!has_unconsumed(queues_[raw(*eqn)])) untaken_faults_.clear();
  const std::pair fault(access.key, access.address);
  if (std::find(untaken_faults_.begin(), untaken_faults_.end(), fault) != untaken_faults_.end()) return;
  untaken_faults_.push_back(fault);
  post_to(*eqn,
          {.type = EventType::page_fault,
           .fault_address = access.address,
           .fault_key = access.key,
           .fault_length = access.reach},
          ready);
}

void EventUnit::post_to(Eqn eqn, const Eqe& event, Time ready) {
  if (!is_open(eqn)) return;
  Queue& queue = queues_[raw(eqn)];
  const std::uint32_t slot = queue.producer++ & ((1U << queue.context.log_size) - 1);
  Time time = ready + params_.completion;
  host_.write_ring({queue.context.lkey, queue.context.pd}, queue.context.start + slot * Eqe::size,
                   encode(event), time);
  queue.last_written = std::max(queue.last_written, time);
  if (queue.context.armed) {
    fire(queue);
  } else {
    posted_.note_unannounced_entry();
  }
}

void EventUnit::fire(Queue& queue) {
  queue.context.armed = queue.always_armed;
  queue.fires = std::min(queue.fires, std::max(queue.last_written, sim_now()));
  firing_ |= 1U << (&queue - queues_.data());
  timer_.run_at(queue.fires);
}

void EventUnit::arm(Eqn eqn, bool always) {
  if (!is_open(eqn)) return;
  Queue& queue = queues_[raw(eqn)];
  queue.context.armed = true;
  queue.always_armed = always;
  if (has_unconsumed(queue)) fire(queue);
}

bool EventUnit::any_unconsumed(std::uint32_t eqs) const {
  for (; eqs != 0; eqs &= eqs - 1) {
    if (has_unconsumed(queues_[static_cast<std::size_t>(std::countr_zero(eqs))])) return true;
  }
  return false;
}

void EventUnit::expect_clear(Time due) {
  if (!drives_signal()) return;
  last_clear_ = due;
  timer_.run_at(due);
}

void EventUnit::consume(Eqn eqn, std::uint32_t count) {
  if (is_open(eqn)) queues_[raw(eqn)].consumer += count;
}

void EventUnit::set_consumer(Eqn eqn, std::uint32_t index) {
  if (is_open(eqn)) queues_[raw(eqn)].consumer = index;
}

void EventUnit::lower_line() {
  raised_ = false;
  if (!driving_ && drives_signal()) timer_.run_at(sim_now());
}

void EventUnit::raise_due() {
  for (std::uint32_t rest = firing_; rest != 0; rest &= rest - 1) {
    const int number = std::countr_zero(rest);
    Queue& queue = queues_[static_cast<std::size_t>(number)];
    if (queue.fires > sim_now()) {
      timer_.run_at(queue.fires);
      continue;
    }
    queue.fires = Time::never();
    firing_ &= ~(1U << number);
    cause_ |= 1U << number;
    raised_ = true;
  }
}

void EventUnit::drive_interrupt() {
  if (drives_signal()) {
    drive_signal();
  } else {
    drive_edges();
  }
}

// The signal is never lowered and raised in one delta cycle, which would hide the edge.
void EventUnit::drive_signal() {
  driving_ = true;
  posted_.catch_up();
  driving_ = false;
  if (last_clear_ > sim_now()) timer_.run_at(last_clear_);
  const bool lowering = !raised_ && pins_.line.read();
  if (!lowering) raise_due();
  if (lowering && firing_ != 0) timer_.run_at(sim_now());
  pins_.line.write(raised_);
  Agenda::get().end_delta_cycle();
}

void EventUnit::drive_edges() {
  posted_.catch_up();
  const bool was_raised = raised_;
  raise_due();
  if (raised_ && !was_raised) pins_.edges->on_interrupt_edge();
}

}  // namespace hcasim

#include "model/adapter/queues/completion_unit.hpp"

#include <fmt/core.h>

namespace hcasim {

void CompletionUnit::open(Cqn cqn, const CqContext& context) {
  if (raw(cqn) >= queues_.size()) queues_.resize(raw(cqn) + 1);
  queues_[raw(cqn)] = {
      .context = context, .track = probe_.track(fmt::format("completion queue {}", raw(cqn))), .open = true};
  queues_[raw(cqn)].context.cqn = cqn;
  contexts_.forget(cqn);
}

bool CompletionUnit::has_room(Queue& queue, Time& time) {
  const auto fits = [&] { return queue.producer - queue.consumer < 1U << queue.context.log_size; };
  if (!fits() && params_.card.traits.has_records()) {
    queue.consumer = tables_.read_doorbell_record(queue.context.uar, queue.context.consumer_record, time)
                         .value_or(queue.consumer);
  }
  return fits();
}

void CompletionUnit::post(Cqn cqn, const Cqe& entry, bool solicited, Time ready) {
  if (!is_open(cqn) || queues_[raw(cqn)].broken) return;
  Queue& queue = queues_[raw(cqn)];
  const CqContext& context = queue.context;
  Time time = contexts_.use(cqn, ready) + params_.engines.completion;
  const bool overrun = !has_room(queue, time);
  const VirtualAddress slot = context.start + (queue.producer & ((1U << context.log_size) - 1)) * Cqe::size;
  if (overrun || !host_.write_ring({context.lkey, context.pd}, slot, encode(entry), time)) {
    queue.broken = true;
    events_.post({.type = EventType::cq_error, .queue = raw(cqn), .overrun = overrun}, time);
    return;
  }
  probe_.span(queue.track, "CQE", ready, time);
  ++queue.producer;
  if (solicited || entry.failed()) queue.last_solicited = queue.producer;
  queue.last_written = std::max(queue.last_written, time);
  if (queue.armed != Armed::for_any) posted_.note_unannounced_entry();
  notify_if_due(queue);
}

void CompletionUnit::notify_if_due(Queue& queue) {
  if (queue.armed == Armed::no) return;
  const std::uint32_t newest = queue.armed == Armed::for_any ? queue.producer : queue.last_solicited;
  // No entry is announced twice: programs arm a CQ again before they poll it.
  const auto is_after = [&](std::uint32_t index) { return static_cast<std::int32_t>(newest - index) > 0; };
  if (!is_after(queue.consumer) || !is_after(queue.announced)) return;
  queue.announced = queue.producer;
  queue.armed = Armed::no;
  events_.post_to(queue.context.completion_eq, {.queue = raw(queue.context.cqn)},
                  std::max(queue.last_written, sim_now()));
}

void CompletionUnit::arm(Cqn cqn, bool solicited_only) {
  if (!is_open(cqn)) return;
  Queue& queue = queues_[raw(cqn)];
  queue.armed = std::max(queue.armed, solicited_only ? Armed::for_solicited : Armed::for_any);
  notify_if_due(queue);
}

void CompletionUnit::consume(Cqn cqn, std::uint32_t count) {
  if (is_open(cqn)) queues_[raw(cqn)].consumer += count;
}

void CompletionUnit::set_consumer(Cqn cqn, std::uint32_t index) {
  if (is_open(cqn)) queues_[raw(cqn)].consumer = index;
}

}  // namespace hcasim

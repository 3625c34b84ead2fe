#include "model/adapter/queues/completion_unit.hpp"

#include <fmt/core.h>

namespace hcasim {

void CompletionUnit::open(Cqn cqn, const CqContext& context) {
  if (index_of(cqn) >= queues_.size()) queues_.resize(index_of(cqn) + 1);
  queues_[index_of(cqn)] = {.context = context,
                            .track = probe_.track(fmt::format("completion queue {}", index_of(cqn))),
                            .open = true};
  queues_[index_of(cqn)].context.cqn = cqn;
  contexts_.forget(Cqn{index_of(cqn)});
}

bool CompletionUnit::has_room(Queue& queue, unsigned log_size, Time& time) {
  const auto fits = [&] { return queue.producer - queue.consumer < 1U << log_size; };
  if (!fits() && params_.card.traits.has_records()) {
    queue.consumer = tables_.read_doorbell_record(queue.context.uar, queue.context.consumer_record, time)
                         .value_or(queue.consumer);
  }
  return fits();
}

bool CompletionUnit::resize(Cqn cqn, const CqContext& ring, Time& time) {
  Queue& queue = queues_[index_of(cqn)];
  if (!has_room(queue, ring.log_size, time)) return false;
  if (!params_.card.traits.has_records()) {
    // Such a card counts modulo the size of the ring, so in a larger one it goes on from the same slot.
    const std::uint32_t laps = queue.producer >> queue.context.log_size << queue.context.log_size;
    for (std::uint32_t* count : {&queue.producer, &queue.consumer, &queue.last_solicited, &queue.announced})
      *count -= laps;
  }
  queue.context.start = ring.start;
  queue.context.log_size = ring.log_size;
  queue.context.lkey = ring.lkey;
  time = std::max(time, queue.last_written);
  return true;
}

void CompletionUnit::post(Cqn cqn, const Cqe& entry, bool solicited, Time ready) {
  if (!is_open(cqn) || queues_[index_of(cqn)].broken) return;
  Queue& queue = queues_[index_of(cqn)];
  const CqContext& context = queue.context;
  Time time = contexts_.use(Cqn{index_of(cqn)}, ready) + params_.engines.completion;
  const bool overrun = !has_room(queue, context.log_size, time);
  const VirtualAddress slot = context.start + (queue.producer & ((1U << context.log_size) - 1)) * Cqe::size;
  if (overrun || !host_.write_ring({context.lkey, context.pd}, slot, encode(entry), time)) {
    queue.broken = true;
    events_.post({.type = EventType::cq_error, .queue = raw(context.cqn), .overrun = overrun}, time);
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
  Queue& queue = queues_[index_of(cqn)];
  queue.armed = std::max(queue.armed, solicited_only ? Armed::for_solicited : Armed::for_any);
  notify_if_due(queue);
}

void CompletionUnit::consume(Cqn cqn, std::uint32_t count) {
  if (is_open(cqn)) queues_[index_of(cqn)].consumer += count;
}

void CompletionUnit::set_consumer(Cqn cqn, std::uint32_t index) {
  if (is_open(cqn)) queues_[index_of(cqn)].consumer = index;
}

}  // namespace hcasim

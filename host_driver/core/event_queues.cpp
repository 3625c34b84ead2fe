#include "host_driver/core/event_queues.hpp"

#include "firmware_cmds/abi/contexts.hpp"
#include "host_driver/driver.hpp"
#include "host_driver/verbs/cq.hpp"
#include "host_driver/verbs/qp.hpp"
#include "host_driver/verbs/srq.hpp"

namespace hcasim {
namespace {

/// The consumer index is brought up to date at least this often, and each EQ has this many entries extra.
constexpr std::uint32_t spare_events = 128;
constexpr std::uint32_t asynchronous_events = 512;

}  // namespace

EventQueues::EventQueues(Driver& driver)
    : driver_(driver), platform_(driver.platform()), device_(driver.device()) {
  add_queue(max_cqs);
  add_queue(asynchronous_events);
  add_queue(1U << device_.firmware.log_max_commands);
  map_events(0);
  arm_all();
}

EventQueues::~EventQueues() {
  map_events(map_eq_unmap_bit);
  for (const Queue& queue : queues_) {
    Encoded<EqContext> context{};
    driver_.commands().require({Opcode::HW2SW_EQ, raw(queue.number)}, {}, context);
  }
}

void EventQueues::add_queue(std::uint32_t entries) {
  Result<EntryRing> ring = EntryRing::create(driver_, std::bit_ceil(entries + spare_events));
  if (!ring)
    throw InputError({"tpt.mpt_entries, tpt.mtt_segments or host.memory"},
                     "too small for the driver's event queues");
  const Eqn number{(1U << device_.limits.log_reserved_eqs) + static_cast<std::uint32_t>(queues_.size())};
  const EqContext context{.armed = true,
                          .log_size = ring->log_entries(),
                          .uar = device_.uar(),
                          .pd = driver_.own_pd(),
                          .lkey = ring->ring().lkey()};
  driver_.commands().require({Opcode::SW2HW_EQ, raw(number)}, encode(context, device_.chip));
  queues_.push_back({number, *std::move(ring)});
}

void EventQueues::map_events(std::uint32_t modifier_bits) {
  const auto map = [&](Eqn eqn, std::uint64_t mask) {
    driver_.commands().require(
        {.opcode = Opcode::MAP_EQ, .in_modifier = raw(eqn) | modifier_bits, .in_param = mask});
  };
  map(asynchronous_eq(),
      asynchronous_event_mask | (device_.limits.on_demand_paging ? event_mask(EventType::page_fault) : 0));
  map(command_eq(), event_mask(EventType::command));
}

void EventQueues::on_interrupt() {
  if (device_.chip.has_records()) {
    write_register(device_.firmware.interrupt_clear + 4, 1);
    for (Queue& queue : queues_) {
      if (drain(queue)) set_consumer_index(queue);
    }
    arm_all();
    return;
  }
  platform_.mmio_write(Bar::control, reg::interrupt_clear + 4, be32(1));
  const std::uint32_t cause = platform_.mmio_read32(Bar::control, reg::event_cause);
  if (cause == 0) return;
  platform_.mmio_write(Bar::control, reg::event_cause_clear, be32(cause));
  for (Queue& queue : queues_) {
    if ((cause & queue.bit()) == 0) continue;
    if (drain(queue)) set_consumer_index(queue);
    ring_doorbell(EqDoorbell::Action::arm, queue.number);
  }
}

bool EventQueues::drain(Queue& queue) {
  std::uint32_t taken = 0;
  while (const auto event = queue.ring.take<Eqe>()) {
    platform_.spend(driver_.costs().poll);
    dispatch(queue, *event);
    if (++taken % spare_events == 0) set_consumer_index(queue);
  }
  return taken > 0;
}

void EventQueues::dispatch(const Queue& queue, const Eqe& event) {
  switch (event.type) {
    case EventType::command:
      driver_.commands().on_event(event);
      break;
    case EventType::completion:
      if (!device_.chip.has_records())
        ring_doorbell(EqDoorbell::Action::disarm_cq, queue.number, event.queue);
      [[fallthrough]];
    case EventType::cq_error:
      if (Cq* cq = driver_.cqs().find(Cqn{event.queue})) cq->notify(event.type);
      break;
    case EventType::page_fault:
      driver_.notify_page_fault(event);
      break;
    case EventType::srq_limit:
      if (Srq* srq = driver_.srqs().find(Srqn{event.queue})) srq->notify_limit();
      break;
    case EventType::port_change:  // Nothing here keeps a port's state: `query_port` asks the card.
      break;
    default:
      if (Qp* qp = driver_.qps().find(Qpn{event.queue})) qp->notify(event.type);
  }
}

void EventQueues::set_consumer_index(const Queue& queue) {
  if (device_.chip.has_records()) {
    write_register(device_.firmware.eq_consumer_index + std::uint64_t{8} * raw(queue.number),
                   queue.ring.consumed());
  } else {
    ring_doorbell(EqDoorbell::Action::set_index, queue.number,
                  queue.ring.consumed() & (queue.ring.entries() - 1));
  }
}

void EventQueues::arm_all() {
  if (device_.chip.has_records()) {
    write_register(device_.firmware.eq_arm + 4, queues_[0].bit() | queues_[1].bit() | queues_[2].bit());
  } else {
    for (const Queue& queue : queues_) ring_doorbell(EqDoorbell::Action::arm, queue.number);
  }
}

void EventQueues::ring_doorbell(EqDoorbell::Action action, Eqn eqn, std::uint32_t argument) {
  driver_.ring_doorbell(EqDoorbell{action, eqn, argument});
}

void EventQueues::write_register(std::uint64_t address, std::uint32_t value) {
  platform_.mmio_write(Bar::control, address % control_bar_size, be32(value));
}

}  // namespace hcasim

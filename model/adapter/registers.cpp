#include "model/adapter/registers.hpp"

#include <bit>
#include <cstring>

#include "model/adapter/core.hpp"

namespace hcasim {
namespace {

constexpr std::size_t word_size = 4;
constexpr std::size_t doorbell_size = 8;

bool is_within(std::uint64_t offset, std::uint64_t first, std::uint64_t size) {
  return offset - first < size;
}

}  // namespace

bool RegisterFile::post_write(Bar bar, std::uint64_t offset, ConstBytes data, Time arrival) {
  last_arrival_ = std::max(last_arrival_, arrival);
  if (bar == Bar::ddr) {
    core_.probe.count(Counter::table_writes);
    return !core_.params.card.ddr_hidden && core_.tables.post_write(offset, data, last_arrival_);
  }
  const std::size_t width = bar == Bar::uar ? doorbell_size : word_size;
  if (offset % width != 0 || data.size() % width != 0) return true;
  for (std::size_t done = 0; done < data.size(); done += width)
    queue(bar, offset + done, data.subspan(done, width));
  return true;
}

void RegisterFile::queue(Bar bar, std::uint64_t offset, ConstBytes data) {
  PostedWrite& write = posted_.push();
  write.due = last_arrival_;
  write.bar = bar;
  write.offset = static_cast<std::uint32_t>(offset);
  bar == Bar::uar ? std::memcpy(write.data.data(), data.data(), doorbell_size) : std::memcpy(write.data.data(), data.data(), word_size);
  write.acts = acts(write);
  if (write.acts) timer_.run_at(write.due);
}

bool RegisterFile::acts(const PostedWrite& write) const {
  if (write.bar == Bar::control) {
    return write.offset == reg::hcr_control || write.offset == reg::reset ||
           is_within(write.offset, reg::interrupt_clear, 8) || is_within(write.offset, memfree_eq_arm, 8);
  }
  switch (write.offset % page_size) {
    case ReceiveDoorbell::offset: {
      const HardwareQp* qp = core_.find_qp(decode<ReceiveDoorbell>(write.data).qpn);
      return qp != nullptr && qp->context.state != QpState::rts;
    }
    case TavorCqDoorbell::offset:
      return core_.memfree || decode<TavorCqDoorbell>(write.data).action != TavorCqDoorbell::Action::consume;
    case EqDoorbell::offset: {
      const EqDoorbell::Action action = decode<EqDoorbell>(write.data).action;
      return action == EqDoorbell::Action::arm || action == EqDoorbell::Action::always_armed;
    }
    default:
      return true;
  }
}

void RegisterFile::apply_due() {
  while (!posted_.empty() && posted_.front().due <= sim_now()) {
    const PostedWrite write = posted_.front();
    posted_.pop();
    write.bar == Bar::control ? write_control(write.offset, load_be32(write.data))
                              : ring_doorbell(write.offset, write.data);
  }
  for (std::size_t i = 0; i < posted_.size(); ++i) {
    if (posted_[i].acts) return timer_.run_at(posted_[i].due);
  }
}

void RegisterFile::write_control(std::uint64_t offset, std::uint32_t word) {
  EventUnit& events = core_.events;
  if (is_within(offset, reg::hcr, Hcr::size)) {
    core_.commands.write(offset - reg::hcr, word);
  } else if (is_within(offset, reg::interrupt_clear, 8)) {
    events.lower_line();
  } else if (offset == reg::reset) {
    if (word != 0) core_.reset();
  } else if (!core_.memfree) {
    if (offset == reg::event_cause_clear) events.clear_cause(word);
  } else if (offset == memfree_eq_arm + word_size) {
    for (; word != 0; word &= word - 1) events.arm(static_cast<Eqn>(std::countr_zero(word)));
  } else if (is_within(offset, memfree_eq_consumer_index, 8ULL * EventUnit::max_eqs) && offset % 8 == 0) {
    events.set_consumer(static_cast<Eqn>((offset - memfree_eq_consumer_index) / 8), word);
  }
}

void RegisterFile::ring_doorbell(std::uint32_t offset, ConstBytes data) {
  core_.probe.count(Counter::doorbells);
  // A QP answers only to the UAR page that it was given.
  const auto owned_qp = [&](Qpn qpn) {
    HardwareQp* qp = core_.find_qp(qpn);
    return qp != nullptr && qp->context.uar == offset / page_size ? qp : nullptr;
  };
  const std::uint64_t which = offset % page_size;
  if (which == SendDoorbell::offset) {
    const auto doorbell = decode<SendDoorbell>(data, core_.params.card.chip);
    if (HardwareQp* qp = owned_qp(doorbell.qpn)) qp->send_queue.ring(doorbell);
  } else if (which == TavorCqDoorbell::offset) {
    ring_cq(data);
  } else if (which == ReceiveDoorbell::offset && !core_.memfree) {
    const auto doorbell = decode<ReceiveDoorbell>(data);
    if (HardwareQp* qp = owned_qp(doorbell.qpn)) qp->receive_queue.ring(doorbell);
  } else if (which == EqDoorbell::offset && !core_.memfree) {
    ring_eq(data);
  }
}

void RegisterFile::ring_cq(ConstBytes data) {
  CompletionUnit& completions = core_.completions;
  if (core_.memfree) {
    const auto doorbell = decode<MemfreeCqDoorbell>(data);
    completions.set_consumer(doorbell.cqn, doorbell.consumer_index);
    completions.arm(doorbell.cqn, doorbell.action == MemfreeCqDoorbell::Action::arm_solicited);
    return;
  }
  using enum TavorCqDoorbell::Action;
  const auto doorbell = decode<TavorCqDoorbell>(data);
  if (doorbell.action == consume) completions.consume(doorbell.cqn, doorbell.argument + 1);
  if (doorbell.action == set_index) completions.set_consumer(doorbell.cqn, doorbell.argument);
  if (doorbell.action == arm || doorbell.action == arm_solicited)
    completions.arm(doorbell.cqn, doorbell.action == arm_solicited);
}

// A CQ disarms itself when it raises its event, so the doorbell for that has nothing left to do.
void RegisterFile::ring_eq(ConstBytes data) {
  using enum EqDoorbell::Action;
  const auto doorbell = decode<EqDoorbell>(data);
  if (doorbell.action == consume) core_.events.consume(doorbell.eqn, doorbell.argument + 1);
  if (doorbell.action == set_index) core_.events.set_consumer(doorbell.eqn, doorbell.argument);
  if (doorbell.action == arm || doorbell.action == always_armed)
    core_.events.arm(doorbell.eqn, doorbell.action == always_armed);
}

bool RegisterFile::read(Bar bar, std::uint64_t offset, Bytes into) {
  catch_up();
  if (bar == Bar::ddr) return !core_.params.card.ddr_hidden && core_.tables.read_for_host(offset, into);
  std::fill(into.begin(), into.end(), std::byte{});
  if (bar != Bar::control || offset % word_size != 0) return true;
  for (std::size_t done = 0; done + word_size <= into.size(); done += word_size) {
    if (is_within(offset + done, reg::hcr, Hcr::size))
      store_be32(into, done, core_.commands.read(offset + done - reg::hcr));
    if (offset + done == reg::event_cause && !core_.memfree) store_be32(into, done, core_.events.cause());
  }
  return true;
}

}  // namespace hcasim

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

// A consumer index says only what software has already done, so it can be believed before it arrives.
bool RegisterFile::take_consumer_index(Bar bar, std::uint64_t offset, ConstBytes data) {
  if (bar == Bar::control) {
    const std::uint64_t into = offset - memfree_eq_consumer_index;
    if (!core_.memfree || into >= 8ULL * EventUnit::max_eqs || into % 8 != 0) return false;
    core_.events.set_consumer(static_cast<Eqn>(into / 8), load_be32(data));
    return true;
  }
  core_.probe.count(Counter::doorbells);
  if (offset % page_size == TavorCqDoorbell::offset && core_.memfree) {
    const auto doorbell = decode<MemfreeCqDoorbell>(data);
    core_.completions.set_consumer(doorbell.cqn, doorbell.consumer_index);
  } else if (offset % page_size == TavorCqDoorbell::offset) {
    using enum TavorCqDoorbell::Action;
    const auto doorbell = decode<TavorCqDoorbell>(data);
    if (doorbell.action == consume) core_.completions.consume(doorbell.cqn, doorbell.argument + 1);
    if (doorbell.action == set_index) core_.completions.set_consumer(doorbell.cqn, doorbell.argument);
    return doorbell.action != arm && doorbell.action != arm_solicited;
  } else if (offset % page_size == EqDoorbell::offset) {
    // A CQ disarms itself when it raises its event, so the doorbell for that has nothing left to do.
    using enum EqDoorbell::Action;
    const auto doorbell = decode<EqDoorbell>(data);
    if (core_.memfree) return true;
    if (doorbell.action == consume) core_.events.consume(doorbell.eqn, doorbell.argument + 1);
    if (doorbell.action == set_index) core_.events.set_consumer(doorbell.eqn, doorbell.argument);
    return doorbell.action != arm && doorbell.action != always_armed;
  }
  return false;
}

void RegisterFile::queue(Bar bar, std::uint64_t offset, ConstBytes data) {
  if (take_consumer_index(bar, offset, data)) return;
  PostedWrite& write = posted_.push();
  write.due = last_arrival_;
  write.bar = bar;
  write.offset = static_cast<std::uint32_t>(offset);
  std::memcpy(write.data.data(), data.data(), word_size);
  if (bar == Bar::uar) std::memcpy(write.data.data(), data.data(), doorbell_size);
  write.urgency = urgency_of(write);
  if (write.urgency == Urgency::on_time) timer_.run_at(write.due);
  if (write.urgency == Urgency::idle_arming) ++idle_armings_;
  if (bar == Bar::control && is_within(offset, reg::interrupt_clear, 8)) core_.events.expect_clear(write.due);
}

RegisterFile::Urgency RegisterFile::urgency_of(const PostedWrite& write) const {
  const auto arming = [](bool finds_entries) {
    return finds_entries ? Urgency::on_time : Urgency::idle_arming;
  };
  if (write.bar == Bar::control) {
    if (write.offset == memfree_eq_arm + word_size)
      return arming(core_.events.any_unconsumed(load_be32(write.data)));
    return write.offset == reg::hcr_control || write.offset == reg::reset ? Urgency::on_time : Urgency::none;
  }
  switch (write.offset % page_size) {
    case ReceiveDoorbell::offset: {
      const HardwareQp* qp = core_.find_qp(decode<ReceiveDoorbell>(write.data).qpn);
      return qp != nullptr && qp->context.state != QpState::rts ? Urgency::on_time : Urgency::none;
    }
    case TavorCqDoorbell::offset:
      return arming(core_.completions.has_unconsumed(decode<TavorCqDoorbell>(write.data).cqn));
    case EqDoorbell::offset:
      return arming(
          core_.events.any_unconsumed(1U << raw(decode<EqDoorbell>(write.data).eqn) % EventUnit::max_eqs));
    default:
      return Urgency::on_time;
  }
}

void RegisterFile::wake_all() {
  idle_armings_ = 0;
  for (std::size_t i = 0; i < posted_.size(); ++i) posted_[i].urgency = Urgency::on_time;
  if (!posted_.empty()) timer_.run_at(posted_.front().due);
}

void RegisterFile::apply_due() {
  while (!posted_.empty() && posted_.front().due <= sim_now()) {
    const PostedWrite write = posted_.front();
    posted_.pop();
    if (write.urgency == Urgency::idle_arming) --idle_armings_;
    write.bar == Bar::control ? write_control(write.offset, load_be32(write.data))
                              : ring_doorbell(write.offset, write.data);
  }
  for (std::size_t i = 0; i < posted_.size(); ++i) {
    if (posted_[i].urgency == Urgency::on_time) return timer_.run_at(posted_[i].due);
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
  }
}

void RegisterFile::ring_doorbell(std::uint32_t offset, ConstBytes data) {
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
    const auto doorbell = decode<TavorCqDoorbell>(data);
    core_.completions.arm(
        doorbell.cqn, core_.memfree
                          ? decode<MemfreeCqDoorbell>(data).action == MemfreeCqDoorbell::Action::arm_solicited
                          : doorbell.action == TavorCqDoorbell::Action::arm_solicited);
  } else if (which == ReceiveDoorbell::offset && !core_.memfree) {
    const auto doorbell = decode<ReceiveDoorbell>(data);
    if (HardwareQp* qp = owned_qp(doorbell.qpn)) qp->receive_queue.ring(doorbell);
  } else if (which == EqDoorbell::offset) {
    const auto doorbell = decode<EqDoorbell>(data);
    core_.events.arm(doorbell.eqn, doorbell.action == EqDoorbell::Action::always_armed);
  }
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

// The doorbells of BAR 2.

#include <cstring>

#include "model/adapter/commands/registers.hpp"
#include "model/adapter/core.hpp"

namespace hcasim {

void RegisterFile::post_doorbells(std::uint64_t offset, ConstBytes data) {
  Payload doorbell;
  if (offset % doorbell.size() != 0 || data.size() % doorbell.size() != 0) return;
  for (std::size_t done = 0; done < data.size(); done += doorbell.size()) {
    std::memcpy(doorbell.data(), &data[done], doorbell.size());
    core_.probe.count(Counter::doorbells);
    if (const std::optional<Urgency> urgency = meet_doorbell(offset + done, doorbell))
      queue(Bar::uar, offset + done, doorbell, *urgency);
  }
}

// A consumer index says only what software has already done, so it can be believed before it arrives.
inline std::optional<RegisterFile::Urgency> RegisterFile::meet_doorbell(std::uint64_t offset,
                                                                        ConstBytes data) {
  switch (offset % page_size) {
    case ReceiveDoorbell::offset: {
      const HardwareQp* qp = core_.find_qp(decode<ReceiveDoorbell>(data).qpn);
      return qp != nullptr && qp->context.state != QpState::rts ? Urgency::on_time : Urgency::none;
    }
    case TavorCqDoorbell::offset: {
      using enum TavorCqDoorbell::Action;
      const auto doorbell = decode<TavorCqDoorbell>(data);
      if (core_.memfree) {
        core_.completions.set_consumer(doorbell.cqn, decode<MemfreeCqDoorbell>(data).consumer_index);
      } else if (doorbell.action != arm && doorbell.action != arm_solicited) {
        if (doorbell.action == consume) core_.completions.consume(doorbell.cqn, doorbell.argument + 1);
        if (doorbell.action == set_index) core_.completions.set_consumer(doorbell.cqn, doorbell.argument);
        return std::nullopt;
      }
      return arming(core_.completions.has_unconsumed(doorbell.cqn));
    }
    case EqDoorbell::offset: {
      using enum EqDoorbell::Action;
      const auto doorbell = decode<EqDoorbell>(data);
      if (core_.memfree) return std::nullopt;
      if (doorbell.action == arm || doorbell.action == always_armed) {
        return arming(core_.events.any_unconsumed(1U << raw(doorbell.eqn) % EventUnit::max_eqs));
      }
      // A CQ disarms itself when it raises its event, so the doorbell for that has nothing left to do.
      if (doorbell.action == consume) core_.events.consume(doorbell.eqn, doorbell.argument + 1);
      if (doorbell.action == set_index) core_.events.set_consumer(doorbell.eqn, doorbell.argument);
      return std::nullopt;
    }
    default:
      return Urgency::on_time;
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

}  // namespace hcasim

#include "model/adapter/commands/doorbells.hpp"

#include <cstring>

namespace hcasim {

[[gnu::noinline]] void Doorbells::post_long(std::uint64_t offset, ConstBytes data) {
  constexpr std::size_t size = sizeof(PostedWrites::Data);
  if (offset % page_size == doorbell_with_wqe_offset && !data.empty()) return post_with_wqe(offset, data);
  for (std::size_t done = 0; done < data.size(); done += size) {
    // A longer write that began before that place starts nothing there.
    if ((offset + done) % page_size != doorbell_with_wqe_offset)
      post_one(offset + done, data.subspan(done).first<size>());
  }
}

[[gnu::noinline]] void Doorbells::post_one(std::uint64_t offset,
                                           std::span<const std::byte, sizeof(PostedWrites::Data)> data) {
  if (offset % page_size == doorbell_with_wqe_offset) return post_with_wqe(offset, data);
  probe_.count(Counter::doorbells);
  const std::optional<Timing> timing = post_doorbell(offset, data);
  if (!timing) return;
  PostedWrites::Write write{Bar::uar, static_cast<std::uint32_t>(offset)};
  std::memcpy(write.data.data(), data.data(), data.size());
  posted_.push(write, *timing);
}

[[gnu::noinline]] void Doorbells::post_with_wqe(std::uint64_t offset, ConstBytes data) {
  PostedWrites::Write write{Bar::uar, static_cast<std::uint32_t>(offset)};
  std::memcpy(write.data.data(), data.data(), SendDoorbell::size);
  wqes_.push().assign(data.begin() + SendDoorbell::size, data.end());
  probe_.count(Counter::doorbells);
  posted_.push(write, Timing::on_time);
}

inline std::optional<Doorbells::Timing> Doorbells::post_doorbell(std::uint64_t offset, ConstBytes data) {
  switch (offset % page_size) {
    case ReceiveDoorbell::offset: {
      // A receive starts nothing, unless its QP has failed and must flush it.
      const HardwareQp* qp = qps_.find(decode<ReceiveDoorbell>(data).qpn);
      return qp != nullptr && qp->context.state != QpState::rts ? Timing::on_time : Timing::lazy;
    }
    case TavorCqDoorbell::offset:
      return post_to_cq(data);
    case EqDoorbell::offset:
      return post_to_eq(data);
    default:
      return Timing::on_time;
  }
}

inline std::optional<Doorbells::Timing> Doorbells::post_to_cq(ConstBytes data) {
  using enum TavorCqDoorbell::Action;
  const auto doorbell = decode<TavorCqDoorbell>(data);
  if (chip_.has_records()) {
    completions_.set_consumer(doorbell.cqn, decode<MemfreeCqDoorbell>(data).consumer_index);
  } else if (doorbell.action != arm && doorbell.action != arm_solicited) {
    if (doorbell.action == consume) completions_.consume(doorbell.cqn, doorbell.argument + 1);
    if (doorbell.action == set_index) completions_.set_consumer(doorbell.cqn, doorbell.argument);
    return std::nullopt;
  }
  return PostedWrites::timing_of_arming(completions_.has_unconsumed(doorbell.cqn));
}

inline std::optional<Doorbells::Timing> Doorbells::post_to_eq(ConstBytes data) {
  using enum EqDoorbell::Action;
  if (chip_.has_records()) return std::nullopt;
  const auto doorbell = decode<EqDoorbell>(data);
  if (doorbell.action == arm || doorbell.action == always_armed)
    return PostedWrites::timing_of_arming(
        events_.any_unconsumed(1U << raw(doorbell.eqn) % EventUnit::max_eqs));
  // A CQ disarms itself when it raises its event, so the doorbell for that has nothing left to do.
  if (doorbell.action == consume) events_.consume(doorbell.eqn, doorbell.argument + 1);
  if (doorbell.action == set_index) events_.set_consumer(doorbell.eqn, doorbell.argument);
  return std::nullopt;
}

// A queue answers only to the UAR page that it was given.
void Doorbells::apply(std::uint32_t offset, ConstBytes data) {
  const std::uint32_t uar = offset / page_size;
  const std::uint64_t which = offset % page_size;
  if (which == SendDoorbell::offset) {
    ring_send(uar, data, {});
  } else if (which == doorbell_with_wqe_offset) {
    ring_send(uar, data, wqes_.front());
    wqes_.pop();
  } else if (which == TavorCqDoorbell::offset) {
    arm_cq(data);
  } else if (which == ReceiveDoorbell::offset && !chip_.has_records()) {
    ring_receive(uar, decode<ReceiveDoorbell>(data));
  } else if (which == EqDoorbell::offset) {
    const auto doorbell = decode<EqDoorbell>(data);
    events_.arm(doorbell.eqn, doorbell.action == EqDoorbell::Action::always_armed);
  }
}

void Doorbells::ring_send(std::uint32_t uar, ConstBytes data, ConstBytes wqe) {
  const auto doorbell = decode<SendDoorbell>(data, chip_);
  HardwareQp* qp = qps_.find(doorbell.qpn);
  if (qp != nullptr && qp->context.uar == uar) qp->send_queue.ring(doorbell, wqe);
}

void Doorbells::arm_cq(ConstBytes data) {
  if (chip_.has_records()) {
    const auto doorbell = decode<MemfreeCqDoorbell>(data);
    completions_.arm(doorbell.cqn, doorbell.action == MemfreeCqDoorbell::Action::arm_solicited);
  } else {
    const auto doorbell = decode<TavorCqDoorbell>(data);
    completions_.arm(doorbell.cqn, doorbell.action == TavorCqDoorbell::Action::arm_solicited);
  }
}

void Doorbells::ring_receive(std::uint32_t uar, const ReceiveDoorbell& doorbell) {
  if (HardwareQp* qp = qps_.find(doorbell.qpn)) {
    if (qp->context.uar == uar) qp->receive_queue.ring(doorbell);
  } else if (ReceiveRing* srq = qps_.find_srq(Srqn{raw(doorbell.qpn)})) {
    if (srq->uar() == uar) srq->ring(doorbell);
  }
}

}  // namespace hcasim

#include "model/adapter/queues/hardware_rq.hpp"

#include <fmt/core.h>

#include "model/adapter/core.hpp"

namespace hcasim {

HardwareRq::HardwareRq(AdapterCore& core, HardwareQp& qp)
    : core_(core),
      qp_(qp),
      track_(core.probe.track(fmt::format("receive queue {}", raw(qp.context.local_qpn)))) {}

void HardwareRq::ring(const ReceiveDoorbell& doorbell) {
  if (qp_.context.state == QpState::reset) return;
  batches_.push(
      {doorbell.address, doorbell.units, doorbell.count == 0 ? ReceiveDoorbell::max_count : doorbell.count});
  if (qp_.context.state == QpState::error) flush();
}

bool HardwareRq::find_memfree_batch(Time& time) {
  const QpContext& context = qp_.context;
  const auto posted = static_cast<std::uint16_t>(
      read_doorbell_record(core_.tables, context.uar, context.receive_record, time).value_or(seen_posted_));
  if (posted == seen_posted_) return false;
  const std::uint32_t slot = seen_posted_ & ((1U << context.log_receive_depth) - 1);
  const auto units = static_cast<std::uint8_t>(
      std::min<std::size_t>(1U << context.receive_stride_code, max_wqe_size / wqe_unit));
  batches_.push(
      {slot << (context.receive_stride_code + 4), units, static_cast<std::uint16_t>(posted - seen_posted_)});
  seen_posted_ = posted;
  return true;
}

HardwareRq::Claim HardwareRq::claim(Time& time) {
  if (holding_) return Claim::ready;
  const Time begin = time;
  if (batches_.empty() && !(core_.memfree && find_memfree_batch(time))) return Claim::empty;

  Batch& batch = batches_.front();
  claimed_.push(batch.address);
  std::array<std::byte, max_wqe_size> buffer;
  const Bytes bytes = Bytes(buffer).first(batch.units * wqe_unit);
  if (bytes.empty() || !core_.host.read_ring(qp_.ring(), {batch.address}, bytes, time)) {
    batches_.pop();
    return Claim::unreadable;
  }

  segments_.clear();
  for (std::size_t offset = next_segment_size; offset < bytes.size(); offset += DataSegment::size) {
    const auto segment = decode<DataSegment>(bytes.subspan(offset));
    if (core_.memfree && segment.length == 0 && segment.lkey == end_of_list_key) break;
    segments_.push_back(segment);
  }
  if (core_.memfree) {
    const unsigned log_stride = qp_.context.receive_stride_code + 4U;
    batch.address =
        (batch.address + (1U << log_stride)) & ((1U << (log_stride + qp_.context.log_receive_depth)) - 1);
  } else {
    const auto next = decode<WqeLink>(bytes);
    batch.address = next.address;
    batch.units = next.units;
  }
  if (--batch.remaining == 0) batches_.pop();
  holding_ = true;
  core_.probe.span(track_, "WQE fetch", begin, time);
  return Claim::ready;
}

void HardwareRq::complete(Cqe entry, bool solicited, Time ready) {
  if (claimed_.empty()) return;
  entry.qpn = qp_.context.local_qpn;
  entry.wqe_address = claimed_.front();
  claimed_.pop();
  core_.completions.post(qp_.context.receive_cq, entry, solicited, ready);
}

void HardwareRq::fail(Syndrome syndrome) { complete(Cqe::error({}, 0, false, syndrome), false, sim_now()); }

void HardwareRq::flush() {
  Time time = sim_now();
  do {
    holding_ = false;
    while (!claimed_.empty()) fail(Syndrome::flushed);
  } while (claim(time) != Claim::empty);
}

void HardwareRq::reset() {
  batches_.clear();
  claimed_.clear();
  seen_posted_ = 0;
  holding_ = false;
}

}  // namespace hcasim

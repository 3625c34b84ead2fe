#include "host_driver/verbs/work_queues.hpp"

namespace hcasim {

void QueueShape::place(std::uint32_t from, std::uint64_t wqe_bytes) {
  // A WQE is described in the one before it, so there are at least two slots.
  log_slots = static_cast<std::uint8_t>(order_for(std::max(depth, 2U)));
  log_stride = static_cast<std::uint8_t>(order_for(std::max(wqe_bytes, min_wqe_stride)));
  offset = static_cast<std::uint32_t>(ceil_div(from, 1U << log_stride) << log_stride);
}

void WorkQueue::store(ConstBytes wqe, const WqeLink& link) {
  Platform& platform = driver_.platform();
  platform.store(ring_ + link.address, wqe);
  platform.store(ring_ + shape_.address_of(head_ - 1), encode(link));
  ++head_;
  ++unrung_;
}

std::uint32_t WorkQueue::retire_through(const Cqe& cqe) {
  const std::uint32_t wqe = shape_.wqe_at(cqe.wqe_address, tail_);
  invariant(wqe - tail_ < outstanding(), "a CQE names a WQE that is not outstanding");
  tail_ = wqe + 1;
  return wqe;
}

}  // namespace hcasim

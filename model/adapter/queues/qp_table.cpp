#include "model/adapter/queues/qp_table.hpp"

namespace hcasim {

void QpTable::set_context(Qpn qpn, const QpContext& context) {
  HardwareQp* qp = at_index_of(qpn);
  if (qp == nullptr) {
    if (context.state == QpState::reset) return;
    const std::uint32_t position = position_of(qpn);
    if (position >= qps_.size()) qps_.resize(position + 1);
    qps_[position] = std::make_unique<HardwareQp>(services_, qpn);
    qp = qps_[position].get();
  }
  if (qp->context.state == QpState::reset && context.state == QpState::init) {
    services_.contexts.forget(qpn);
    qp->receive_queue.attach(context.uses_srq
                                 ? srqs_.at(context.srq).ring
                                 : std::make_shared<ReceiveRing>(services_, ReceiveRing::shape_of(context)));
  }
  qp->set_context(context);
}

ReceiveRing* QpTable::find_srq(Srqn srqn) const {
  const auto found = srqs_.find(srqn);
  return found != srqs_.end() ? found->second.ring.get() : nullptr;
}

void QpTable::open_srq(Srqn srqn, const SrqContext& context) {
  const ReceiveRing::Shape shape = ReceiveRing::shape_of(srqn, context, services_.params.card.traits);
  srqs_[srqn] = {context, std::make_shared<ReceiveRing>(services_, shape)};
}

SrqContext QpTable::srq_context(Srqn srqn) const {
  auto [context, ring] = srqs_.at(srqn);
  context.limit = ring->limit();
  context.posted = static_cast<std::uint16_t>(ring->posted());
  return context;
}

void QpTable::close_srq(Srqn srqn) { srqs_.erase(srqn); }

void QpTable::close_all() {
  for (const std::unique_ptr<HardwareQp>& qp : qps_) {
    if (qp) qp->set_context({});
  }
  srqs_.clear();
  special_ = {};
}

Time QpTable::longest_held() const {
  Time longest;
  for (const std::unique_ptr<HardwareQp>& qp : qps_) {
    if (qp) longest = std::max(longest, qp->send_queue.held());
  }
  return longest;
}

}  // namespace hcasim

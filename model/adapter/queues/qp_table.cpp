#include "model/adapter/queues/qp_table.hpp"

namespace hcasim {

void QpTable::set_context(Qpn qpn, const QpContext& context) {
  HardwareQp* qp = find(qpn);
  if (qp == nullptr) {
    if (context.state == QpState::reset) return;
    const std::uint32_t position = raw(qpn) - first_qpn_;
    if (position >= qps_.size()) qps_.resize(position + 1);
    qps_[position] = std::make_unique<HardwareQp>(services_, qpn);
    qp = qps_[position].get();
  }
  if (qp->context.state == QpState::reset && context.state == QpState::init) {
    services_.contexts.forget(qpn);
    qp->receive_queue.attach(context.uses_srq
                                 ? srqs_.at(context.srq)
                                 : std::make_shared<ReceiveRing>(services_, ReceiveRing::shape_of(context)));
  }
  qp->set_context(context);
}

ReceiveRing* QpTable::find_srq(Srqn srqn) const {
  const auto found = srqs_.find(srqn);
  return found != srqs_.end() ? found->second.get() : nullptr;
}

void QpTable::open_srq(Srqn srqn, const SrqContext& context) {
  srqs_[srqn] =
      std::make_shared<ReceiveRing>(services_, ReceiveRing::shape_of(context, services_.params.card.traits));
}

void QpTable::close_srq(Srqn srqn) { srqs_.erase(srqn); }

void QpTable::close_all() {
  for (const std::unique_ptr<HardwareQp>& qp : qps_) {
    if (qp) qp->set_context({});
  }
  srqs_.clear();
}

Time QpTable::longest_held() const {
  Time longest;
  for (const std::unique_ptr<HardwareQp>& qp : qps_) {
    if (qp) longest = std::max(longest, qp->send_queue.held());
  }
  return longest;
}

}  // namespace hcasim

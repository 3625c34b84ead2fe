#include "bridges/exec/server/queue_pair.hpp"

#include "bridges/exec/server/qp_rules.hpp"
#include "bridges/exec/server/verbs_codes.hpp"

namespace hcasim::exec {

QueuePair::QueuePair(Card& card, RunTrace& trace, Parts parts, std::unique_ptr<Qp> qp, ibv_qp_type type,
                     Handle handle)
    : card_(card), trace_(trace), parts_(std::move(parts)), qp_(std::move(qp)), type_(type), handle_(handle) {
  qp_->owner = this;
  qp_->on_event([this](EventType event) { parts_.events->send({handle_, verbs_event(event)}); });
  ++parts_.send_cq->users;
  ++parts_.receive_cq->users;
}

QueuePair::~QueuePair() {
  card_.qps.erase(number());
  for (const Gid group : groups_) card_.driver.multicast().detach(group, qp_->number());
  // Destroying it takes a command, during which other threads may poll its CQs.
  qp_->owner = nullptr;
  qp_.reset();
  --parts_.send_cq->users;
  --parts_.receive_cq->users;
}

std::shared_ptr<QueuePair> QueuePair::target() const {
  return card_.find_qp(attributes_.ah_attr.dlid, attributes_.dest_qp_num);
}

int QueuePair::modify(const ModifyArguments& change) {
  // To the model LID 0 is the other end of the cable. For a program it is a LID that no port has.
  constexpr Lid nowhere{0xBFFF};
  attributes_.qp_state = verbs_state(qp_->state());
  const std::optional<ibv_qp_attr> next = modified(type_, attributes_, change, card_.description);
  if (!next) return EINVAL;
  const QpAttributes attributes{.rights = static_cast<Access>(next->qp_access_flags & raw(remote_rights)),
                                .remote = Qpn{next->dest_qp_num},
                                .remote_lid = next->ah_attr.dlid != 0 ? Lid{next->ah_attr.dlid} : nowhere,
                                .mtu = 128U << next->path_mtu,
                                .responder_reads = next->max_dest_rd_atomic,
                                .rnr_timer = next->min_rnr_timer,
                                .requester_reads = next->max_rd_atomic,
                                .rnr_retries = next->rnr_retry,
                                .retries = next->retry_cnt,
                                .ack_timeout = next->timeout,
                                .send_psn = next->sq_psn & psn_mask,
                                .port = next->port_num,
                                .pkey_index = static_cast<std::uint8_t>(next->pkey_index),
                                .qkey = next->qkey,
                                .route = route_of(next->ah_attr),
                                .receive_psn = next->rq_psn & psn_mask,
                                .announce_drained = next->en_sqd_async_notify != 0};
  if (const Errno error = qp_->modify(driver_state(next->qp_state), attributes); error != Errno::ok)
    return static_cast<int>(error);
  attributes_ = *next;
  if (next->qp_state == IBV_QPS_RESET) {
    sends_.clear();
    receives_.clear();
  }
  return 0;
}

int QueuePair::query(ibv_qp_attr& attributes) {
  Result<QpContext> context = qp_->query();
  attributes = attributes_;
  if (!context) return static_cast<int>(context.error());
  attributes.qp_state = attributes.cur_qp_state = verbs_state(context->state);
  attributes.sq_draining = context->state == QpState::draining ? 1 : 0;
  attributes.sq_psn = context->send_psn;
  attributes.rq_psn = context->receive_psn;
  return 0;
}

int QueuePair::attach(Gid group) {
  constexpr std::uint64_t multicast_prefix = 0xFF;
  card_.driver.charge_system_call();
  if (type_ != IBV_QPT_UD || group.prefix >> 56 != multicast_prefix) return EINVAL;
  const Errno error = card_.driver.multicast().attach(group, qp_->number());
  if (error == Errno::ok && std::ranges::find(groups_, group) == groups_.end()) groups_.push_back(group);
  return static_cast<int>(error);
}

int QueuePair::detach(Gid group) {
  card_.driver.charge_system_call();
  std::erase(groups_, group);
  return static_cast<int>(card_.driver.multicast().detach(group, qp_->number()));
}

void QueuePair::disconnect() {
  if (is_connecting() || qp_->state() == QpState::error) return;
  if (qp_->modify(QpState::error) == Errno::ok) parts_.events->send({handle_, IBV_EVENT_QP_FATAL});
}

}  // namespace hcasim::exec

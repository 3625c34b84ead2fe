#include "bridges/exec/server/queue_pair.hpp"

#include "bridges/exec/server/qp_rules.hpp"
#include "bridges/exec/server/verbs_codes.hpp"

namespace hcasim::exec {

QueuePair::QueuePair(Card& card, RunTrace& trace, Parts parts, std::unique_ptr<Qp> qp, Handle handle)
    : card_(card), trace_(trace), parts_(std::move(parts)), qp_(std::move(qp)), handle_(handle) {
  qp_->owner = this;
  qp_->on_event([this](EventType event) { parts_.events->send({handle_, verbs_event(event)}); });
  ++parts_.send_cq->users;
  ++parts_.receive_cq->users;
}

QueuePair::~QueuePair() {
  card_.qps.erase(number());
  // Destroying it takes a command, during which other threads may poll its CQs.
  qp_->owner = nullptr;
  qp_.reset();
  --parts_.send_cq->users;
  --parts_.receive_cq->users;
}

Card* QueuePair::destination(const ibv_qp_attr& attributes) const {
  if (attributes.port_num != cabled_port) return nullptr;
  if (attributes.ah_attr.dlid == lid_of(card_.index)) return &card_;
  return attributes.ah_attr.dlid == lid_of(card_.peer->index) ? card_.peer : nullptr;
}

std::shared_ptr<QueuePair> QueuePair::target() const {
  const Card* card = destination(attributes_);
  return card != nullptr ? card->find_qp(attributes_.dest_qp_num) : nullptr;
}

Time QueuePair::patience() const {
  return Time::from_ns(4096LL << attributes_.timeout) * (attributes_.retry_cnt + 1);
}

int QueuePair::modify(const ModifyArguments& change) {
  // What has no address, or leaves by the port that has no cable, is sent to a LID that no port has.
  constexpr Lid nowhere{0xBFFF};
  attributes_.qp_state = verbs_state(qp_->state());
  const std::optional<ibv_qp_attr> next = modified(attributes_, change, card_.description);
  if (!next) return EINVAL;
  const QpAttributes attributes{
      .rights = static_cast<Access>(next->qp_access_flags & raw(remote_rights)),
      .remote = Qpn{next->dest_qp_num},
      .remote_lid = destination(*next) != nullptr ? Lid{next->ah_attr.dlid} : nowhere,
      .mtu = 128U << next->path_mtu,
      .responder_reads = next->max_dest_rd_atomic,
      .rnr_timer = next->min_rnr_timer,
      .requester_reads = next->max_rd_atomic,
      .rnr_retries = next->rnr_retry,
      .retries = next->retry_cnt,
      .ack_timeout = next->timeout};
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
  if (context) attributes.qp_state = attributes.cur_qp_state = verbs_state(context->state);
  return static_cast<int>(context.error());
}

void QueuePair::disconnect() {
  if (is_connecting() || qp_->state() == QpState::error) return;
  if (qp_->modify(QpState::error) == Errno::ok) parts_.events->send({handle_, IBV_EVENT_QP_FATAL});
}

}  // namespace hcasim::exec

#include "host_driver/verbs/qp.hpp"

#include "host_driver/verbs/srq.hpp"

namespace hcasim {
namespace {

std::optional<Opcode> transition_between(QpState from, QpState to) {
  if (to == QpState::error) return Opcode::TO_ERR;
  if (from == QpState::reset && to == QpState::init) return Opcode::RST2INIT;
  if (from == QpState::init && to == QpState::init) return Opcode::INIT2INIT;
  if (from == QpState::init && to == QpState::rtr) return Opcode::INIT2RTR;
  if (from == QpState::rtr && to == QpState::rts) return Opcode::RTR2RTS;
  if (from == QpState::rts && to == QpState::rts) return Opcode::RTS2RTS;
  if (from == QpState::send_error && to == QpState::rts) return Opcode::SQERR2RTS;
  if (from == QpState::rts && to == QpState::drained) return Opcode::RTS2SQD;
  const bool stopped = from == QpState::draining || from == QpState::drained;
  if (stopped && to == QpState::drained) return Opcode::SQD2SQD;
  if (stopped && to == QpState::rts) return Opcode::SQD2RTS;
  return std::nullopt;
}

std::uint32_t optional_fields_of(Opcode transition) {
  constexpr std::uint32_t always = qp_optional_rights | qp_optional_qkey;
  constexpr std::uint32_t while_drained = qp_optional_path | qp_optional_requester_reads |
                                          qp_optional_responder_reads | qp_optional_retries |
                                          qp_optional_ack_timeout | qp_optional_rnr_retries;
  if (transition == Opcode::INIT2INIT || transition == Opcode::INIT2RTR)
    return always | qp_optional_pkey | qp_optional_port;
  return always | qp_optional_rnr_timer |
         (transition == Opcode::SQD2SQD ? while_drained | qp_optional_pkey : 0);
}

QueueShape send_shape_of(const QpCapacity& capacity, std::uint32_t inline_pages) {
  return {capacity.send_depth, capacity.max_gather, capacity.max_inline, inline_pages,
          capacity.transport == Transport::ud};
}

std::uint8_t log_of(std::uint32_t count) { return static_cast<std::uint8_t>(order_for(count)); }

}  // namespace

QpAttributes default_qp_attributes(const DriverParams& params, Qpn remote) {
  return {.remote = remote,
          .mtu = params.mtu,
          .responder_reads = params.rdma_reads,
          .rnr_timer = params.rnr_timer,
          .requester_reads = params.rdma_reads};
}

QpCapacity filled_up(QpCapacity capacity, const DeviceLimits& limits) {
  const auto room_in = [](std::uint64_t wqe, std::uint64_t header) {
    return static_cast<std::uint32_t>(std::min(std::bit_ceil(std::max(wqe, min_wqe_stride)), max_wqe_size) -
                                      header);
  };
  const auto fill = [&](std::uint32_t& entries, std::uint32_t room) {
    entries = std::max(entries, std::min<std::uint32_t>(room / DataSegment::size, limits.max_sge));
  };
  const QueueShape send = send_shape_of(capacity, 0);
  const std::uint32_t send_room =
      room_in(SendQueue::largest_wqe(send), SendQueue::header_bytes(send.sends_datagrams));
  fill(capacity.max_gather, send_room);
  capacity.max_inline = std::max<std::uint32_t>(capacity.max_inline, send_room - DataSegment::inline_header);
  fill(capacity.max_scatter,
       room_in(next_segment_size + capacity.max_scatter * DataSegment::size, next_segment_size));
  return capacity;
}

Qp::Qp(ProtectionDomain& pd, Cq& send_cq, Cq& receive_cq, Ring ring)
    : pd_(pd.join()),
      driver_(pd.driver()),
      send_cq_(send_cq),
      receive_cq_(receive_cq),
      ring_(std::move(ring)) {}

Result<std::unique_ptr<Qp>> Qp::create(ProtectionDomain& pd, Cq& send_cq, Cq& receive_cq,
                                       const QpCapacity& capacity) {
  pd.enter_kernel();
  const DeviceLimits& limits = pd.driver().device().limits;
  const std::uint32_t inline_pages = pd.process() == nullptr ? limits.max_inline_pages : 0;
  QueueShape send = send_shape_of(capacity, inline_pages);
  const std::uint64_t send_bytes = SendQueue::largest_wqe(send);
  const std::uint64_t receive_bytes = next_segment_size + capacity.max_scatter * DataSegment::size;
  if (std::max(capacity.send_depth, capacity.receive_depth) > 1U << limits.log_max_queue_depth ||
      std::max(capacity.max_gather, capacity.max_scatter) > limits.max_sge ||
      std::max(send_bytes, receive_bytes) > std::min<std::uint64_t>(max_wqe_size, limits.max_wqe_bytes)) {
    return Errno::einval;
  }
  QueueShape receive{capacity.receive_depth, capacity.max_scatter};
  receive.place(0, receive_bytes);
  send.place(receive.end(), send_bytes);

  Result<Ring> ring = Ring::create(pd.driver(), pd.number(), send.end(), Access::local_read);
  if (!ring) return ring.error();
  std::unique_ptr<Qp> qp(new Qp(pd, send_cq, receive_cq, *std::move(ring)));
  const auto number = pd.driver().qps().add(qp.get());
  if (!number) return Errno::enomem;
  qp->number_ = *number;
  qp->srq_ = capacity.srq;
  qp->transport_ = capacity.transport;
  qp->signal_every_send_ = capacity.signal_every_send;
  qp->start_queues(send, receive);
  return qp;
}

Qp::~Qp() {
  if (!send_) return;
  pd_->enter_kernel();
  reset();
  driver_.qps().remove(number_);
}

void Qp::start_queues(QueueShape send, QueueShape receive) {
  send_.emplace(driver_, number_, ring_.extent().address, send);
  receive_.emplace(driver_, number_, ring_.extent().address, receive);
}

Errno Qp::reset() {
  constexpr std::uint8_t from_any_state = 3;
  if (state_ == QpState::reset) return Errno::ok;
  if (const Errno error = driver_.commands().run({Opcode::ERR2RST, raw(number_), from_any_state}).error();
      error != Errno::ok)
    return error;
  state_ = QpState::reset;
  send_cq_.purge(number_, srq_);
  receive_cq_.purge(number_, srq_);
  start_queues(send_->shape(), receive_->shape());
  return Errno::ok;
}

QpContext Qp::context_for(QpState to, const QpAttributes& attributes) const {
  QpContext context{.state = to,
                    .transport = static_cast<std::uint8_t>(transport_),
                    .uar = driver_.device().uar(),
                    .local_qpn = number_,
                    .pd = pd_->number(),
                    .ring_lkey = ring_.lkey(),
                    .send_cq = send_cq_.number(),
                    .receive_cq = receive_cq_.number(),
                    .signal_every_send = signal_every_send_,
                    .allow_remote_read = has_any(attributes.rights, Access::remote_read),
                    .allow_remote_write = has_any(attributes.rights, Access::remote_write),
                    .allow_remote_atomic = has_any(attributes.rights, Access::remote_atomic),
                    .mtu_code = static_cast<std::uint8_t>(std::bit_width(attributes.mtu / 256)),
                    .remote_qpn = attributes.remote,
                    .log_responder_reads = log_of(attributes.responder_reads),
                    .rnr_timer = attributes.rnr_timer,
                    .log_requester_reads = log_of(attributes.requester_reads),
                    .rnr_retries = attributes.rnr_retries,
                    .retries = attributes.retries,
                    .ack_timeout = attributes.ack_timeout,
                    .remote_lid = attributes.remote_lid,
                    .uses_srq = srq_ != nullptr,
                    .srq = srq_ != nullptr ? srq_->number() : Srqn{},
                    .port = attributes.port,
                    .pkey_index = attributes.pkey_index,
                    .qkey = attributes.qkey,
                    .route = attributes.route,
                    .receive_psn = attributes.receive_psn,
                    .send_psn = attributes.send_psn};
  if (driver_.device().chip.has_records()) {
    const auto stride_code = [](const QueueShape& shape) {
      return static_cast<std::uint8_t>(shape.log_stride - order_for(wqe_unit));
    };
    context.log_receive_depth = receive_->shape().log_slots;
    context.receive_stride_code = stride_code(receive_->shape());
    context.log_send_depth = send_->shape().log_slots;
    context.send_stride_code = stride_code(send_->shape());
    context.send_ring_offset = send_->shape().offset;
    context.send_record = driver_.first_record(number_);
    context.receive_record = context.send_record + 1;
  }
  return context;
}

Errno Qp::modify(QpState to, const QpAttributes& attributes) {
  constexpr std::uint32_t most_reads = 128;
  pd_->enter_kernel();
  if (to == QpState::reset) return reset();
  const auto opcode = transition_between(state_, to);
  const bool good_mtu = std::has_single_bit(attributes.mtu) && attributes.mtu >= 256 &&
                        attributes.mtu <= driver_.device().limits.max_mtu();
  if (!opcode || (to == QpState::rtr && !good_mtu) ||
      std::max(attributes.responder_reads, attributes.requester_reads) > most_reads)
    return Errno::einval;

  std::array<std::byte, qp_context_offset + QpContext::size> mailbox{};
  store_be32(mailbox, 0, optional_fields_of(*opcode));
  encode_into(Bytes(mailbox).subspan(qp_context_offset), context_for(to, attributes));
  const bool announces = opcode == Opcode::RTS2SQD && attributes.announce_drained;
  const Errno error = driver_.commands()
                          .run({*opcode, raw(number_) | (announces ? announce_drained_bit : 0)}, mailbox)
                          .error();
  if (error == Errno::ok) state_ = to;
  return error;
}

Errno Qp::connect(const QpAttributes& attributes) {
  for (const QpState step : {QpState::init, QpState::rtr, QpState::rts}) {
    if (const Errno error = modify(step, attributes); error != Errno::ok) return error;
  }
  return Errno::ok;
}

Result<QpContext> Qp::query() {
  pd_->enter_kernel();
  if (state_ == QpState::reset) return context_for(state_, {.rights = Access::local_read});
  std::array<std::byte, qp_context_offset + QpContext::size> mailbox{};
  if (const Errno error = driver_.commands().run({Opcode::QUERY_QP, raw(number_)}, {}, mailbox).error();
      error != Errno::ok)
    return error;
  const auto context = decode<QpContext>(ConstBytes(mailbox).subspan(qp_context_offset));
  state_ = context.state;
  return context;
}

PostResult Qp::post_send(std::span<const SendRequest> requests) {
  if (!may_send()) return {Errno::einval};
  PostResult result;
  for (const SendRequest& request : requests) {
    result.error = send_->add(request, request.id, request.signalled);
    if (result.error != Errno::ok) break;
    ++result.posted;
  }
  send_->ring();
  return result;
}

PostResult Qp::post_receive(std::span<const ReceiveRequest> requests) {
  if (state_ == QpState::reset || srq_ != nullptr) return {Errno::einval};
  PostResult result;
  for (const ReceiveRequest& request : requests) {
    result.error = receive_->add(request);
    if (result.error != Errno::ok) break;
    ++result.posted;
  }
  receive_->ring();
  return result;
}

void Qp::notify(EventType event) {
  const bool failed = event != EventType::established && event != EventType::send_queue_drained;
  if (failed && state_ != QpState::reset) state_ = QpState::error;
  if (handler_) handler_(event);
}

Completion Qp::complete(const Cqe& cqe) {
  Completion completion;
  if (cqe.is_send) {
    completion = send_->complete(cqe);
  } else {
    completion = srq_ != nullptr ? srq_->complete(cqe) : receive_->complete(cqe);
  }
  completion.qp = this;
  if (!cqe.failed()) return completion;
  if (transport_ == Transport::rc || !cqe.is_send) {
    state_ = QpState::error;
  } else if (cqe.syndrome() != Syndrome::flushed && state_ == QpState::rts) {
    state_ = QpState::send_error;
  }
  return completion;
}

}  // namespace hcasim

#include <algorithm>

#include "firmware_cmds/command.hpp"
#include "firmware_cmds/queue_number.hpp"

namespace hcasim {
namespace {

Status check_qp(Card& device, const Call& call) {
  return check_tagged_number(call.hcr.in_modifier, device.profile().limits.log_reserved_qps,
                             device.tables().layout.log_qps);
}

/// Copies into `kept` the fields that one transition requires.
using TakeFields = Status (*)(Card& device, const QpContext& given, QpContext& kept);

Status take_rings(Card& device, const QpContext& given, QpContext& kept) {
  const DeviceLimits& limits = device.profile().limits;
  using enum Transport;
  const Transport kind = given.kind();
  if (kind != rc && kind != uc && kind != ud && kind != raw) return Status::bad_parameter;
  if (!device.has_cq(given.send_cq) || !device.has_cq(given.receive_cq)) return Status::bad_resource;
  if (given.uses_srq && !device.has_srq(given.srq)) return Status::bad_resource;
  if (std::max(given.log_send_depth, given.log_receive_depth) > limits.log_max_queue_depth)
    return Status::exceeds_limit;
  kept = given;
  return Status::ok;
}

Status take_path(Card& device, const QpContext& given, QpContext& kept) {
  if (given.mtu_code < 1 || given.mtu_code > device.profile().limits.max_mtu_code)
    return Status::bad_parameter;
  kept.mtu_code = given.mtu_code;
  kept.remote_qpn = given.remote_qpn;
  kept.remote_lid = given.remote_lid;
  kept.loopback = given.loopback;
  kept.route = given.route;
  kept.receive_psn = given.receive_psn;
  kept.log_responder_reads = given.log_responder_reads;
  kept.rnr_timer = given.rnr_timer;
  return Status::ok;
}

Status take_retries(Card& /*device*/, const QpContext& given, QpContext& kept) {
  kept.log_requester_reads = given.log_requester_reads;
  kept.rnr_retries = given.rnr_retries;
  kept.retries = given.retries;
  kept.ack_timeout = given.ack_timeout;
  kept.send_psn = given.send_psn;
  return Status::ok;
}

Status take_nothing(Card& /*device*/, const QpContext& /*given*/, QpContext& /*kept*/) { return Status::ok; }

void take_optional(std::uint32_t mask, const QpContext& given, QpContext& kept) {
  const auto take = [&](std::uint32_t bit, auto... fields) {
    if ((mask & bit) != 0) ((kept.*fields = given.*fields), ...);
  };
  take(qp_optional_remote_read, &QpContext::allow_remote_read);
  take(qp_optional_remote_atomic, &QpContext::allow_remote_atomic);
  take(qp_optional_remote_write, &QpContext::allow_remote_write);
  take(qp_optional_pkey, &QpContext::pkey_index);
  take(qp_optional_qkey, &QpContext::qkey);
  take(qp_optional_rnr_timer, &QpContext::rnr_timer);
  take(qp_optional_path, &QpContext::remote_lid, &QpContext::loopback, &QpContext::route);
  take(qp_optional_requester_reads, &QpContext::log_requester_reads);
  take(qp_optional_responder_reads, &QpContext::log_responder_reads);
  take(qp_optional_port, &QpContext::port);
  take(qp_optional_retries, &QpContext::retries);
  take(qp_optional_ack_timeout, &QpContext::ack_timeout);
  take(qp_optional_rnr_retries, &QpContext::rnr_retries);
}

template <QpState from, QpState to, TakeFields take>
Reply transition(Card& device, const Call& call) {
  if (const Status status = check_qp(device, call); status != Status::ok) return {status};
  const Qpn qpn{call.hcr.in_modifier};
  QpContext kept = device.qp(qpn);
  if (kept.state != from) return {Status::bad_qp_state};

  const auto given = decode<QpContext>(call.input.subspan(qp_context_offset));
  if (const Status status = take(device, given, kept); status != Status::ok) return {status};
  take_optional(load_be32(call.input), given, kept);
  if (kept.port > device.profile().limits.ports) return {Status::bad_parameter};
  kept.local_qpn = qpn;
  kept.state = to;
  device.set_qp(qpn, kept);
  return {};
}

Reply to_drained(Card& device, const Call& call) {
  Call numbered = call;
  numbered.hcr.in_modifier &= ~announce_drained_bit;
  const Reply reply = transition<QpState::rts, QpState::draining, take_nothing>(device, numbered);
  if (reply.status == Status::ok)
    device.drain_qp(Qpn{numbered.hcr.in_modifier}, (call.hcr.in_modifier & announce_drained_bit) != 0);
  return reply;
}

Reply query_qp(Card& device, const Call& call) {
  if (const Status status = check_qp(device, call); status != Status::ok) return {status};
  std::fill_n(call.output.begin(), qp_context_offset, std::byte{});
  encode_into(call.output.subspan(qp_context_offset), device.qp(Qpn{call.hcr.in_modifier}));
  return {.output_size = qp_context_offset + QpContext::size};
}

Reply to_error(Card& device, const Call& call) {
  if (const Status status = check_qp(device, call); status != Status::ok) return {status};
  QpContext kept = device.qp(Qpn{call.hcr.in_modifier});
  if (kept.state == QpState::reset) return {Status::bad_qp_state};
  kept.state = QpState::error;
  device.set_qp(Qpn{call.hcr.in_modifier}, kept);
  return {};
}

/// Modifiers 2 and 3 reset from any state, and 2 also returns the context.
Reply to_reset(Card& device, const Call& call) {
  if (const Status status = check_qp(device, call); status != Status::ok) return {status};
  const Qpn qpn{call.hcr.in_modifier};
  if (call.hcr.op_modifier < 2 && device.qp(qpn).state != QpState::error) return {Status::bad_qp_state};
  const Reply reply = call.hcr.op_modifier == 2 ? query_qp(device, call) : Reply{};
  device.set_qp(qpn, {});
  return reply;
}

}  // namespace

std::vector<FirmwareCommand> qp_commands() {
  using enum Opcode;
  using enum QpState;
  constexpr std::size_t mailbox = qp_context_offset + QpContext::size;
  return {
      {.opcode = RST2INIT, .execute = transition<reset, init, take_rings>, .input_size = mailbox},
      {.opcode = INIT2INIT, .execute = transition<init, init, take_nothing>, .input_size = mailbox},
      {.opcode = INIT2RTR, .execute = transition<init, rtr, take_path>, .input_size = mailbox},
      {.opcode = RTR2RTS, .execute = transition<rtr, rts, take_retries>, .input_size = mailbox},
      {.opcode = RTS2RTS, .execute = transition<rts, rts, take_nothing>, .input_size = mailbox},
      {.opcode = SQERR2RTS, .execute = transition<send_error, rts, take_nothing>, .input_size = mailbox},
      {.opcode = RTS2SQD, .execute = to_drained, .input_size = mailbox},
      {.opcode = SQD2SQD, .execute = transition<drained, drained, take_nothing>, .input_size = mailbox},
      {.opcode = SQD2RTS, .execute = transition<drained, rts, take_nothing>, .input_size = mailbox},
      {.opcode = TO_ERR, .execute = to_error},
      {.opcode = ERR2RST, .execute = to_reset, .max_op_modifier = 3},
      {.opcode = QUERY_QP, .execute = query_qp},
  };
}

}  // namespace hcasim

#include <algorithm>

#include "firmware_cmds/command.hpp"
#include "firmware_cmds/queue_number.hpp"

namespace hcasim {
namespace {

Status check_qp(Card& device, const Call& call) {
  return check_queue_number(call.hcr.in_modifier, device.profile().limits.log_reserved_qps,
                            device.tables().layout.log_qps);
}

/// Copies into `kept` the fields that one transition requires.
using TakeFields = Status (*)(Card& device, const QpContext& given, QpContext& kept);

Status take_rings(Card& device, const QpContext& given, QpContext& kept) {
  const DeviceLimits& limits = device.profile().limits;
  if (given.transport != 0) return Status::bad_parameter;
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
  kept.log_responder_reads = given.log_responder_reads;
  kept.rnr_timer = given.rnr_timer;
  return Status::ok;
}

Status take_retries(Card& /*device*/, const QpContext& given, QpContext& kept) {
  kept.log_requester_reads = given.log_requester_reads;
  kept.rnr_retries = given.rnr_retries;
  kept.retries = given.retries;
  kept.ack_timeout = given.ack_timeout;
  return Status::ok;
}

Status take_nothing(Card& /*device*/, const QpContext& /*given*/, QpContext& /*kept*/) { return Status::ok; }

template <QpState from, QpState to, TakeFields take>
Reply transition(Card& device, const Call& call) {
  if (const Status status = check_qp(device, call); status != Status::ok) return {status};
  const Qpn qpn{call.hcr.in_modifier};
  QpContext kept = device.qp(qpn);
  if (kept.state != from) return {Status::bad_qp_state};

  const auto given = decode<QpContext>(call.input.subspan(qp_context_offset));
  if (const Status status = take(device, given, kept); status != Status::ok) return {status};
  const std::uint32_t optional = load_be32(call.input);
  if ((optional & qp_optional_rights) != 0) {
    kept.allow_remote_read = given.allow_remote_read;
    kept.allow_remote_write = given.allow_remote_write;
    kept.allow_remote_atomic = given.allow_remote_atomic;
  }
  if ((optional & qp_optional_rnr_timer) != 0) kept.rnr_timer = given.rnr_timer;
  kept.local_qpn = qpn;
  kept.state = to;
  device.set_qp(qpn, kept);
  return {};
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
      {.opcode = TO_ERR, .execute = to_error},
      {.opcode = ERR2RST, .execute = to_reset, .max_op_modifier = 3},
      {.opcode = QUERY_QP, .execute = query_qp},
  };
}

}  // namespace hcasim

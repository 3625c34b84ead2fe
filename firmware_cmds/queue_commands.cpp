#include "firmware_cmds/command.hpp"
#include "firmware_cmds/queue_number.hpp"

namespace hcasim {
namespace {

Status check_eq(Card& device, std::uint32_t number, bool must_be_open) {
  const Status status =
      check_queue_number(number, device.profile().limits.log_reserved_eqs, device.tables().layout.log_eqs);
  if (status != Status::ok) return status;
  return device.has_eq(Eqn{number}) == must_be_open ? Status::ok : Status::bad_resource_state;
}

Status check_cq(Card& device, std::uint32_t number, bool must_be_open) {
  const Status status =
      check_tagged_number(number, device.profile().limits.log_reserved_cqs, device.tables().layout.log_cqs);
  if (status != Status::ok) return status;
  return device.has_cq(Cqn{number}) == must_be_open ? Status::ok : Status::bad_resource_state;
}

Status check_srq(Card& device, std::uint32_t number, bool must_be_open) {
  const DeviceLimits& limits = device.profile().limits;
  const Status status = check_queue_number(number, limits.log_reserved_srqs, limits.log_max_srqs);
  if (status != Status::ok) return status;
  return device.has_srq(Srqn{number}) == must_be_open ? Status::ok : Status::bad_resource_state;
}

Reply sw2hw_eq(Card& device, const Call& call) {
  constexpr unsigned log_max_eq_depth = 22;
  if (const Status status = check_eq(device, call.hcr.in_modifier, false); status != Status::ok)
    return {status};
  const auto context = decode<EqContext>(call.input, device.profile().traits);
  if (context.log_size > log_max_eq_depth) return {Status::exceeds_limit};
  device.open_eq(Eqn{call.hcr.in_modifier}, context);
  return {};
}

Reply hw2sw_eq(Card& device, const Call& call) {
  const Status status = check_eq(device, call.hcr.in_modifier, true);
  if (status == Status::ok) device.close_eq(Eqn{call.hcr.in_modifier});
  return {status};
}

Reply map_eq(Card& device, const Call& call) {
  const std::uint32_t number = call.hcr.in_modifier & ~map_eq_unmap_bit;
  const Status status = check_eq(device, number, true);
  if (status == Status::ok)
    device.route_events(call.hcr.in_param, Eqn{number}, number != call.hcr.in_modifier);
  return {status};
}

Reply sw2hw_cq(Card& device, const Call& call) {
  if (const Status status = check_cq(device, call.hcr.in_modifier, false); status != Status::ok)
    return {status};
  const auto context = decode<CqContext>(call.input);
  if (context.log_size > device.profile().limits.log_max_cq_depth) return {Status::exceeds_limit};
  device.open_cq(Cqn{call.hcr.in_modifier}, context);
  return {};
}

Reply hw2sw_cq(Card& device, const Call& call) {
  const Status status = check_cq(device, call.hcr.in_modifier, true);
  if (status == Status::ok) device.close_cq(Cqn{call.hcr.in_modifier});
  return {status};
}

Reply resize_cq(Card& device, const Call& call) {
  if (const Status status = check_cq(device, call.hcr.in_modifier, true); status != Status::ok)
    return {status};
  const auto context = decode<CqContext>(call.input);
  if (context.log_size > device.profile().limits.log_max_cq_depth) return {Status::exceeds_limit};
  return {device.resize_cq(Cqn{call.hcr.in_modifier}, context) ? Status::ok : Status::cq_too_small};
}

Reply sw2hw_srq(Card& device, const Call& call) {
  const Status status = check_srq(device, call.hcr.in_modifier, false);
  if (status == Status::ok)
    device.open_srq(Srqn{call.hcr.in_modifier}, decode<SrqContext>(call.input, device.profile().traits));
  return {status};
}

Reply hw2sw_srq(Card& device, const Call& call) {
  const Status status = check_srq(device, call.hcr.in_modifier, true);
  if (status == Status::ok) device.close_srq(Srqn{call.hcr.in_modifier});
  return {status};
}

Reply query_srq(Card& device, const Call& call) {
  if (const Status status = check_srq(device, call.hcr.in_modifier, true); status != Status::ok)
    return {status};
  return reply_with(call, device.srq(Srqn{call.hcr.in_modifier}), device.profile().traits);
}

Reply arm_srq(Card& device, const Call& call) {
  const Status status = check_srq(device, call.hcr.in_modifier, true);
  if (status == Status::ok)
    device.arm_srq(Srqn{call.hcr.in_modifier}, static_cast<std::uint16_t>(call.hcr.in_param));
  return {status};
}

}  // namespace

std::vector<FirmwareCommand> queue_commands() {
  using enum Opcode;
  return {
      {.opcode = SW2HW_EQ, .execute = sw2hw_eq, .input_size = EqContext::size},
      {.opcode = HW2SW_EQ, .execute = hw2sw_eq},
      {.opcode = MAP_EQ, .execute = map_eq},
      {.opcode = SW2HW_CQ, .execute = sw2hw_cq, .input_size = CqContext::size},
      {.opcode = HW2SW_CQ, .execute = hw2sw_cq},
      {.opcode = RESIZE_CQ, .execute = resize_cq, .max_op_modifier = 1, .input_size = CqContext::size},
      {.opcode = SW2HW_SRQ, .execute = sw2hw_srq, .input_size = SrqContext::size},
      {.opcode = HW2SW_SRQ, .execute = hw2sw_srq},
      {.opcode = QUERY_SRQ, .execute = query_srq},
      {.opcode = ARM_SRQ, .execute = arm_srq},
  };
}

}  // namespace hcasim

#include "firmware_cmds/command.hpp"

namespace hcasim {
namespace {

/// INIT_IB's mailbox could lower the port's limits and change its GUIDs. No driver does, so it is not read.
template <bool Opens>
Reply open_port(Card& device, const Call& call) {
  if (!device.agent().has_port(call.hcr.in_modifier)) return {Status::bad_parameter};
  device.agent().open(static_cast<std::uint8_t>(call.hcr.in_modifier), Opens);
  return {};
}

Reply set_ib(Card& device, const Call& call) {
  if (!device.agent().has_port(call.hcr.in_modifier)) return {Status::bad_parameter};
  PortInfo& port = device.agent().port(static_cast<std::uint8_t>(call.hcr.in_modifier)).info;
  const auto settings = decode<PortSettings>(call.input);
  port.capabilities = settings.capabilities;
  if (settings.clears_qkey_violations) port.qkey_violations = 0;
  return {};
}

/// The operation modifier says which keys to check and whether the sender is described. No key is checked.
Reply mad_ifc(Card& device, const Call& call) {
  const auto port = static_cast<std::uint8_t>(call.hcr.in_modifier);
  if (!device.agent().has_port(port)) return {Status::bad_parameter};
  const std::optional<Mad> answer = device.agent().answer(decode<Mad>(call.input), port);
  return answer ? reply_with(call, *answer) : Reply{Status::bad_packet};
}

/// The operation modifier is the number on the wire. The input modifier is the QP for the first port, which
/// is followed by that for the second; 0 undoes it.
Reply conf_special_qp(Card& device, const Call& call) {
  const std::uint32_t first = call.hcr.in_modifier;
  if (first % 2 != 0 || first >> device.tables().layout.log_qps != 0) return {Status::bad_parameter};
  device.set_special_qp(Qpn{call.hcr.op_modifier}, Qpn{first});
  return {};
}

}  // namespace

std::vector<FirmwareCommand> port_commands() {
  using enum Opcode;
  return {
      {.opcode = INIT_IB, .execute = open_port<true>},
      {.opcode = CLOSE_IB, .execute = open_port<false>},
      {.opcode = SET_IB, .execute = set_ib, .input_size = PortSettings::size},
      {.opcode = MAD_IFC, .execute = mad_ifc, .max_op_modifier = 7, .input_size = Mad::size},
      {.opcode = CONF_SPECIAL_QP, .execute = conf_special_qp, .max_op_modifier = 1},
  };
}

}  // namespace hcasim

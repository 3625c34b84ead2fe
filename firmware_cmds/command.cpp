#include "firmware_cmds/command.hpp"

#include <algorithm>

namespace hcasim {

std::span<const FirmwareCommand> firmware_commands() {
  static const std::vector<FirmwareCommand> commands = [] {
    std::vector<FirmwareCommand> all;
    for (const auto family : {tpt_commands, icm_commands, system_commands, queue_commands, qp_commands,
                              port_commands, multicast_commands}) {
      const std::vector<FirmwareCommand> members = family();
      all.insert(all.end(), members.begin(), members.end());
    }
    return all;
  }();
  return commands;
}

Admission admit(const Card& device, const Hcr& hcr) {
  const std::span<const FirmwareCommand> commands = firmware_commands();
  const auto command = std::find_if(commands.begin(), commands.end(),
                                    [&](const FirmwareCommand& known) { return known.opcode == hcr.opcode; });
  if (command == commands.end() || !command->exists_on(device.profile().traits) ||
      hcr.op_modifier > command->max_op_modifier) {
    return {Status::bad_opcode};
  }
  if (device.state < command->earliest || device.state > command->latest) return {Status::bad_system_state};

  const std::uint64_t input_size = command->input_size + command->input_each * hcr.in_modifier;
  if (input_size > mailbox_size) return {Status::bad_parameter};
  return {Status::ok, &*command, input_size};
}

}  // namespace hcasim

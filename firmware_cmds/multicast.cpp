#include "firmware_cmds/multicast.hpp"

#include "base/random.hpp"
#include "firmware_cmds/command.hpp"

namespace hcasim {
namespace {

/// The real card's function is not known, and software never needs it.
std::uint32_t hash_of(const HcaLayout& layout, Gid gid) {
  return static_cast<std::uint32_t>(mix_bits(mix_bits(gid.prefix) ^ gid.guid) % layout.multicast_hashes);
}

bool has_group_entry(const HcaLayout& layout, std::uint32_t index) {
  return layout.multicast_hashes != 0 && index >> layout.log_multicast_entries == 0;
}

CardAddress group_address(const HcaLayout& layout, std::uint32_t index) {
  return layout.multicast_base + index * MulticastGroup::size;
}

Reply mgid_hash(Card& device, const Call& call) {
  const HcaLayout& layout = device.tables().layout;
  if (layout.multicast_hashes == 0) return {Status::bad_system_state};
  return {.out_param = hash_of(layout, decode<Gid>(call.input))};
}

Reply read_mgm(Card& device, const Call& call) {
  Tables& tables = device.tables();
  if (!has_group_entry(tables.layout, call.hcr.in_modifier)) return {Status::bad_index};
  const Bytes entry = call.output.first(MulticastGroup::size);
  if (!tables.read(group_address(tables.layout, call.hcr.in_modifier), entry))
    return {Status::internal_error};
  return {.output_size = entry.size()};
}

Reply write_mgm(Card& device, const Call& call) {
  Tables& tables = device.tables();
  if (!has_group_entry(tables.layout, call.hcr.in_modifier)) return {Status::bad_index};
  const bool written = tables.write(group_address(tables.layout, call.hcr.in_modifier), call.input);
  return {written ? Status::ok : Status::internal_error};
}

}  // namespace

std::optional<MulticastGroup> find_group(Tables& tables, Gid gid) {
  const HcaLayout& layout = tables.layout;
  if (layout.multicast_hashes == 0) return std::nullopt;
  std::uint32_t index = hash_of(layout, gid);
  // A chain that is longer than the table is a loop.
  for (std::uint32_t steps = 0; has_group_entry(layout, index) && has_group_entry(layout, steps); ++steps) {
    Encoded<MulticastGroup> bytes;
    if (!tables.read(group_address(layout, index), bytes)) break;
    const auto group = decode<MulticastGroup>(bytes);
    if (group.gid == gid) return group;
    if (group.next == 0) break;
    index = group.next;
  }
  return std::nullopt;
}

std::vector<FirmwareCommand> multicast_commands() {
  using enum Opcode;
  return {
      {.opcode = MGID_HASH, .execute = mgid_hash, .input_size = Gid::size},
      {.opcode = READ_MGM, .execute = read_mgm},
      {.opcode = WRITE_MGM, .execute = write_mgm, .input_size = MulticastGroup::size},
  };
}

}  // namespace hcasim

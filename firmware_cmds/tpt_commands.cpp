#include <algorithm>

#include "firmware_cmds/command.hpp"

namespace hcasim {
namespace {

MptIndex index_in(const Call& call) { return MptIndex{call.hcr.in_modifier}; }

/// The entry that a call names, or the status that refuses it.
struct NamedEntry {
  Status status = Status::ok;
  Mpt entry;
};

NamedEntry named_entry(Card& device, const Call& call) {
  if (call.hcr.in_modifier >= device.tables().mpt_entries()) return {Status::bad_index};
  if (call.hcr.in_modifier < device.profile().reserved_mpts()) return {Status::bad_resource};
  const std::optional<Mpt> entry = device.tables().read_mpt(index_in(call));
  if (!entry) return {Status::internal_error};
  return {Status::ok, *entry};
}

/// Memory that was never written reads as hardware-owned, and is told apart by its missing key.
NamedEntry installed_entry(Card& device, const Call& call) {
  NamedEntry named = named_entry(device, call);
  const bool installed = named.entry.status != MptStatus::software &&
                         named.entry.key.index(device.tables().mpt_entries()) == index_in(call);
  if (named.status == Status::ok && !installed) named.status = Status::bad_resource_state;
  return named;
}

bool is_well_formed(const Card& device, const Mpt& entry) {
  const DeviceLimits& limits = device.profile().limits;
  const bool in_ddr = !device.profile().traits.has_icm();
  if (entry.page_code > max_page_code || entry.lkey != HardwareKey{}) return false;
  if (entry.length != 0 && entry.start + (entry.length - 1) < entry.start) return false;
  if ((entry.may_fast_register || entry.may_invalidate) && !limits.fast_register) return false;
  if (entry.on_demand && !limits.on_demand_paging) return false;
  if (!entry.region) return entry.length == 0;
  if (in_ddr && !entry.memory_io) return false;
  return entry.physical || entry.mtt_address.value % (in_ddr ? mtt_segment_size : mtt_entry_size) == 0;
}

Reply sw2hw_mpt(Card& device, const Call& call) {
  const NamedEntry old = named_entry(device, call);
  if (old.status != Status::ok) return {old.status};
  // An FMR that was never mapped is freed without a command, so an entry of no length may be overwritten.
  if (is_valid(old.entry) && old.entry.length != 0) return {Status::bad_resource_state};

  Mpt entry = decode<Mpt>(call.input);
  if (entry.key.index(device.tables().mpt_entries()) != index_in(call)) return {Status::bad_parameter};
  if (!is_well_formed(device, entry)) return {Status::bad_parameter};
  if (entry.status != MptStatus::free || !entry.may_fast_register) entry.status = MptStatus::hardware;
  entry.window_count = 0;
  device.tables().write_mpt(index_in(call), entry);
  return {.flush = CacheFlush::one_index};
}

Reply hw2sw_mpt(Card& device, const Call& call) {
  auto [status, entry] = installed_entry(device, call);
  if (status != Status::ok) return {status};
  if (entry.region && entry.window_count != 0) return {Status::windows_bound};

  Reply reply = call.hcr.op_modifier == 0 ? reply_with(call, entry) : Reply{};
  if (!entry.region) device.tables().release_parent(entry);
  entry.status = MptStatus::software;
  device.tables().write_mpt(index_in(call), entry);
  reply.flush = CacheFlush::one_index;
  return reply;
}

Reply query_mpt(Card& device, const Call& call) {
  const NamedEntry named = installed_entry(device, call);
  return named.status == Status::ok ? reply_with(call, named.entry) : Reply{named.status};
}

bool is_mtt_address(Card& device, CardAddress address) {
  return address.value % mtt_entry_size == 0 && address >= device.tables().layout.mtt_base;
}

Reply write_mtt(Card& device, const Call& call) {
  if (call.hcr.in_modifier == 0) return {Status::bad_parameter};
  const CardAddress first{load_be64(call.input)};
  const bool written =
      is_mtt_address(device, first) && device.tables().write(first, call.input.subspan(write_mtt_header));
  return {written ? Status::ok : Status::bad_segment};
}

Reply read_mtt(Card& device, const Call& call) {
  if (call.hcr.in_modifier == 0 || call.hcr.in_modifier > read_mtt_max_entries)
    return {Status::bad_parameter};
  const CardAddress first{call.hcr.in_param};
  const Bytes entries = call.output.first(call.hcr.in_modifier * mtt_entry_size);
  if (!is_mtt_address(device, first) || !device.tables().read(first, entries)) return {Status::bad_segment};
  return {.output_size = entries.size()};
}

Reply sync_tpt(Card& /*device*/, const Call& /*call*/) { return {.flush = CacheFlush::everything}; }

std::uint64_t pages_of(const Mpt& entry) {
  if (entry.physical || entry.length == 0 || entry.page_code > max_page_code) return 0;
  return ((entry.start.value + entry.length - 1) >> entry.shift()) - (entry.start.value >> entry.shift()) + 1;
}

std::uint64_t pages_to_install(Card& /*device*/, const Call& call) {
  return pages_of(decode<Mpt>(call.input));
}

std::uint64_t pages_to_remove(Card& device, const Call& call) {
  return pages_of(named_entry(device, call).entry);
}

std::uint64_t lines_to_wipe(Card& device, const Call& /*call*/) { return device.cached_lines(); }

}  // namespace

std::vector<FirmwareCommand> tpt_commands() {
  using enum Opcode;
  return {
      {.opcode = SYNC_TPT, .execute = sync_tpt, .entry_name = "cache line in use", .entries = lines_to_wipe},
      {.opcode = SW2HW_MPT,
       .execute = sw2hw_mpt,
       .input_size = Mpt::size,
       .entry_name = "page of the region",
       .entries = pages_to_install},
      {.opcode = HW2SW_MPT,
       .execute = hw2sw_mpt,
       .max_op_modifier = 1,
       .entry_name = "page of the region",
       .entries = pages_to_remove},
      {.opcode = WRITE_MTT,
       .execute = write_mtt,
       .input_size = write_mtt_header,
       .input_each = mtt_entry_size,
       .entry_name = "MTT entry",
       .entries = input_modifier_entries},
      {.opcode = READ_MTT, .execute = read_mtt, .entry_name = "MTT entry", .entries = input_modifier_entries},
      {.opcode = QUERY_MPT, .execute = query_mpt},
  };
}

}  // namespace hcasim

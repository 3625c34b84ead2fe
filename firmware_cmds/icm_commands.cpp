#include "firmware_cmds/command.hpp"

namespace hcasim {
namespace {

constexpr unsigned max_log_pages = 20;

IcmRecord record_at(const Call& call, std::uint32_t index) {
  return decode<IcmRecord>(call.input.subspan(index * IcmRecord::size));
}

Extent host_side(const IcmRecord& record) { return {record.host, page_size << record.log_pages}; }

Status check_records(const Call& call) {
  if (call.hcr.in_modifier == 0) return Status::bad_parameter;
  for (std::uint32_t i = 0; i < call.hcr.in_modifier; ++i) {
    const IcmRecord record = record_at(call, i);
    if (record.log_pages > max_log_pages) return Status::bad_segment;
    if (record.host.value % host_side(record).length != 0 || record.icm.page_offset() != 0)
      return Status::bad_segment;
  }
  return Status::ok;
}

/// A mapping may be repeated. Linux does that with a process's page of doorbell records, whenever it comes
/// back into use.
Reply map_icm(Card& device, const Call& call) {
  if (const Status status = check_records(call); status != Status::ok) return {status};
  std::vector<IcmRecord> added;
  for (std::uint32_t i = 0; i < call.hcr.in_modifier; ++i) {
    const IcmRecord record = record_at(call, i);
    if (device.is_icm_mapped_to(record.icm, host_side(record))) continue;
    if (!device.map_icm(record.icm, host_side(record))) {
      for (const IcmRecord& earlier : added) device.unmap_icm(earlier.icm, host_side(earlier).length);
      return {Status::bad_resource_state};
    }
    added.push_back(record);
  }
  return {};
}

Reply unmap_icm(Card& device, const Call& call) {
  const CardAddress first{call.hcr.in_param};
  if (call.hcr.in_modifier == 0 || first.page_offset() != 0) return {Status::bad_parameter};
  return {device.unmap_icm(first, call.hcr.in_modifier * page_size) ? Status::ok
                                                                    : Status::bad_resource_state};
}

// Firmware's own memory and the auxiliary pages are checked and counted, but nothing is kept in them.

Reply map_fa(Card& device, const Call& call) {
  const Status status = check_records(call);
  if (status == Status::ok) device.state = CardState::firmware_mapped;
  return {status};
}

Reply unmap_fa(Card& device, const Call& /*call*/) {
  device.state = CardState::off;
  return {};
}

Reply run_fw(Card& device, const Call& /*call*/) {
  device.state = CardState::running;
  return {};
}

Reply set_icm_size(Card& /*device*/, const Call& call) {
  // Eight bytes for each page of ICM, which is within 1% of what a real card asks for.
  return {.out_param = ceil_div(ceil_div(call.hcr.in_param, page_size) * 8, page_size)};
}

Reply map_icm_aux(Card& /*device*/, const Call& call) { return {check_records(call)}; }

Reply unmap_icm_aux(Card& /*device*/, const Call& /*call*/) { return {}; }

Reply enable_lam(Card& /*device*/, const Call& /*call*/) { return {Status::no_attached_memory}; }

std::uint64_t pages_in_records(Card& /*device*/, const Call& call) {
  std::uint64_t pages = 0;
  if (check_records(call) != Status::ok) return pages;
  for (std::uint32_t i = 0; i < call.hcr.in_modifier; ++i)
    pages += std::uint64_t{1} << record_at(call, i).log_pages;
  return pages;
}

}  // namespace

std::vector<FirmwareCommand> icm_commands() {
  using enum Opcode;
  using enum CardState;
  using enum TablePlace;
  return {
      {MAP_ICM, map_icm, running, open, icm, 0, 0, IcmRecord::size, "page", pages_in_records},
      {UNMAP_ICM, unmap_icm, running, open, icm, 0, 0, 0, "page", input_modifier_entries},
      {ENABLE_LAM, enable_lam, off, running, icm},
      {MAP_FA, map_fa, off, firmware_mapped, icm, 0, 0, IcmRecord::size},
      {UNMAP_FA, unmap_fa, firmware_mapped, running, icm},
      {RUN_FW, run_fw, firmware_mapped, firmware_mapped, icm},
      {SET_ICM_SIZE, set_icm_size, running, running, icm},
      {MAP_ICM_AUX, map_icm_aux, running, running, icm, 0, 0, IcmRecord::size},
      {UNMAP_ICM_AUX, unmap_icm_aux, running, running, icm},
  };
}

}  // namespace hcasim

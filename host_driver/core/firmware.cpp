#include "host_driver/core/firmware.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "firmware_cmds/abi/contexts.hpp"
#include "firmware_cmds/abi/tables.hpp"

namespace hcasim {
namespace {

void require_within(const char* name, std::uint32_t wanted, unsigned log_most) {
  if (order_for(wanted) <= log_most) return;
  throw InputError({name}, fmt::format("{}", wanted),
                   fmt::format("at most {} on this adapter", std::uint64_t{1} << log_most));
}

/// Packs the tables largest first, which leaves each aligned to its size.
void lay_out_tables(Device& device, const DriverParams& params, CardAddress start) {
  constexpr std::uint8_t log_queues = 16;
  constexpr std::uint8_t log_event_queues = 5;
  const DeviceLimits& limits = device.limits;
  require_within("tpt.mpt_entries", params.mpt_entries, limits.log_max_mpts);
  require_within("tpt.mtt_segments", params.mtt_segments, limits.log_max_mtt_segments);

  HcaLayout& layout = device.layout;
  layout.sinai_key_tweak = device.chip.keys == KeyStyle::counted;
  layout.log_qps = std::min(log_queues, limits.log_max_qps);
  layout.log_cqs = std::min(log_queues, limits.log_max_cqs);
  layout.log_eqs = std::min(log_event_queues, limits.log_max_eqs);
  layout.log_mpts = static_cast<std::uint8_t>(order_for(params.mpt_entries));

  layout.log_multicast_entries = static_cast<std::uint8_t>(order_for(icm_chunk_size / MulticastGroup::size));
  layout.multicast_hashes = 1U << (layout.log_multicast_entries - 1);

  struct Table {
    CardAddress* base;
    std::uint64_t bytes;
  };
  std::vector<Table> tables{{&layout.mtt_base, params.mtt_segments * mtt_segment_size},
                            {&layout.qp_base, QpContext::size << layout.log_qps},
                            {&layout.mpt_base, params.mpt_entries * Mpt::size},
                            {&layout.cq_base, CqContext::size << layout.log_cqs},
                            {&layout.eq_base, EqContext::size << layout.log_eqs}};
  if (device.chip.has_icm()) {
    layout.log_uar_context_pages = order_for(icm_chunk_size / page_size);
    tables.push_back({&layout.uar_context_base, std::bit_ceil(device.uar() + 1) * icm_chunk_size});
  }
  std::sort(tables.begin(), tables.end(), [](const Table& a, const Table& b) {
    return std::pair(a.bytes, a.base) > std::pair(b.bytes, b.base);
  });
  tables.push_back({&layout.multicast_base, icm_chunk_size});
  for (const Table& table : tables) {
    *table.base = start + device.table_bytes;
    device.table_bytes += std::max(table.bytes, icm_chunk_size);
  }
}

}  // namespace

template <typename Answer>
Answer Firmware::query(Opcode opcode, auto... variant) {
  Encoded<Answer> answer{};
  commands_.require({opcode}, {}, answer);
  return decode<Answer>(answer, variant...);
}

Firmware::Firmware(Platform& platform, FrameAllocator& frames, CommandInterface& commands,
                   const DriverParams& params)
    : frames_(frames), commands_(commands), device_{.chip = platform.chip_traits()} {
  // A real card needs a second to come back. No result includes bring-up, so that wait is left out.
  platform.mmio_write(Bar::control, reg::reset, be32(1));
  if (device_.chip.has_icm()) {
    start_with_icm(params);
  } else {
    start_with_ddr(params);
  }
}

void Firmware::start_with_ddr(const DriverParams& params) {
  commands_.require({Opcode::SYS_EN});
  device_.firmware = query<FirmwareInfo>(Opcode::QUERY_FW, device_.chip);
  device_.ddr = query<DdrInfo>(Opcode::QUERY_DDR);
  device_.limits = query<DeviceLimits>(Opcode::QUERY_DEV_LIM);
  lay_out_tables(device_, params, device_.ddr.first);
  const std::uint64_t room = device_.firmware.area_first - device_.ddr.first;
  if (device_.table_bytes > room) {
    throw InputError({"tpt.mtt_segments and tpt.mpt_entries"},
                     fmt::format("the tables need {} MiB, and the card's DDR has {} MiB for them",
                                 ceil_div(device_.table_bytes, mib), room / mib));
  }
}

void Firmware::start_with_icm(const DriverParams& params) {
  device_.firmware = query<FirmwareInfo>(Opcode::QUERY_FW, device_.chip);
  commands_.run({Opcode::ENABLE_LAM});  // "No attached memory" is the usual answer.
  lend(Opcode::MAP_FA, device_.firmware.pages);
  commands_.require({Opcode::RUN_FW});
  device_.limits = query<DeviceLimits>(Opcode::QUERY_DEV_LIM);
  lay_out_tables(device_, params, {});
  const Command set_size{
      .opcode = Opcode::SET_ICM_SIZE, .in_param = device_.table_bytes, .immediate_result = true};
  lend(Opcode::MAP_ICM_AUX, commands_.require(set_size).out_param);
}

void Firmware::lend(Opcode opcode, std::uint64_t pages) {
  while (pages > 0) {
    std::array<std::byte, mailbox_size> mailbox{};
    std::uint32_t count = 0;
    for (; pages > 0 && count < IcmRecord::max_count; ++count) {
      const std::uint64_t piece = std::bit_floor(std::min(pages, icm_chunk_size / page_size));
      const DmaMemory& memory = lent_.emplace_back(frames_.allocate_dma(piece * page_size));
      if (!memory) throw InputError({"host.memory"}, "too small to lend the firmware what it needs");
      encode_into(
          Bytes(mailbox).subspan(count * IcmRecord::size),
          IcmRecord{.host = memory.address(), .log_pages = static_cast<std::uint8_t>(order_for(piece))});
      pages -= piece;
    }
    commands_.require({opcode, count}, mailbox);
  }
}

void Firmware::stop() {
  if (device_.chip.has_icm()) {
    commands_.require({Opcode::UNMAP_ICM_AUX});
    commands_.require({Opcode::UNMAP_FA});
    lent_.clear();
  } else {
    commands_.require({Opcode::SYS_DIS});
  }
}

}  // namespace hcasim

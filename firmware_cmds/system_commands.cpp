#include <bit>

#include "firmware_cmds/command.hpp"

namespace hcasim {
namespace {

Reply nop(Card& /*device*/, const Call& /*call*/) { return {}; }

Reply sys_en(Card& device, const Call& /*call*/) {
  device.state = CardState::running;
  return {};
}

Reply sys_dis(Card& device, const Call& /*call*/) {
  device.state = CardState::off;
  return {};
}

CardAddress firmware_area(const CardProfile& card) { return ddr_base + (card.ddr_size - ddr_firmware_area); }

Reply query_fw(Card& device, const Call& call) {
  const CardProfile& card = device.profile();
  const FirmwareInfo info{.major = card.firmware_major,
                          .minor = card.firmware_minor,
                          .log_max_commands = static_cast<std::uint8_t>(std::countr_zero(card.max_commands)),
                          .area_first = firmware_area(card),
                          .area_last = ddr_base + (card.ddr_size - 1),
                          .pages = 5136 * kib / page_size,
                          .interrupt_clear = reg::interrupt_clear,
                          .eq_arm = memfree_eq_arm,
                          .eq_consumer_index = memfree_eq_consumer_index,
                          .fatal_error_buffer = fatal_error_buffer,
                          .fatal_error_words = 16};
  return reply_with(call, info, card.traits);
}

Reply query_ddr(Card& device, const Call& call) {
  const CardProfile& card = device.profile();
  return reply_with(call, DdrInfo{ddr_base, ddr_base + (card.ddr_size - 1), card.ddr_hidden});
}

Reply query_dev_lim(Card& device, const Call& call) { return reply_with(call, device.profile().limits); }

Reply query_adapter(Card& device, const Call& call) {
  return reply_with(call, AdapterInfo{mellanox_vendor_id, device.profile().pci_device, chip_revision, 1});
}

Reply init_hca(Card& device, const Call& call) {
  const CardProfile& card = device.profile();
  const auto layout = decode<HcaLayout>(call.input);
  if (layout.log_mpts > card.limits.log_max_mpts || layout.log_qps > card.limits.log_max_qps ||
      layout.log_cqs > card.limits.log_max_cqs || layout.log_eqs > card.limits.log_max_eqs) {
    return {Status::exceeds_limit};
  }
  const std::uint64_t mpt_bytes = Mpt::size << layout.log_mpts;
  if (layout.mpt_base.value % mpt_bytes != 0 || layout.mtt_base.value % mtt_segment_size != 0) {
    return {Status::bad_parameter};
  }
  const auto in_ddr = [&](CardAddress address) {
    return address >= ddr_base && address < firmware_area(card);
  };
  if (!card.traits.has_icm() &&
      !(in_ddr(layout.mpt_base) && in_ddr(layout.mpt_base + (mpt_bytes - 1)) && in_ddr(layout.mtt_base))) {
    return {Status::bad_parameter};
  }
  device.tables().layout = layout;
  device.state = CardState::open;
  return {};
}

Reply close_hca(Card& device, const Call& /*call*/) {
  device.close();
  device.state = CardState::running;
  return {};
}

}  // namespace

std::vector<FirmwareCommand> system_commands() {
  using enum Opcode;
  using enum CardState;
  return {
      {NOP, nop, off, open},
      {SYS_EN, sys_en, off, off, TablePlace::ddr},
      {SYS_DIS, sys_dis, running, running, TablePlace::ddr},
      {QUERY_FW, query_fw, off, open},
      {QUERY_DDR, query_ddr, running, open, TablePlace::ddr},
      {QUERY_DEV_LIM, query_dev_lim, running, open},
      {QUERY_ADAPTER, query_adapter, running, open},
      {INIT_HCA, init_hca, running, running, std::nullopt, 0, HcaLayout::size},
      {CLOSE_HCA, close_hca},
  };
}

}  // namespace hcasim

#include "firmware_cmds/profile.hpp"

#include <bit>

#include "firmware_cmds/abi/contexts.hpp"
#include "firmware_cmds/abi/tables.hpp"
#include "firmware_cmds/abi/wqe.hpp"
#include "firmware_cmds/management_agent.hpp"

namespace hcasim {
namespace {

std::uint8_t log2_of(std::uint64_t power_of_two) {
  return static_cast<std::uint8_t>(std::countr_zero(power_of_two));
}

/// The limits that are the same on every card.
DeviceLimits common_limits() {
  constexpr std::uint32_t flags = DeviceLimits::transports_flags | DeviceLimits::srq_flag |
                                  DeviceLimits::violation_counters_flags | DeviceLimits::windows_flag |
                                  DeviceLimits::atomics_flag | DeviceLimits::vector_port_check_flag |
                                  DeviceLimits::multicast_flag;
  return {.log_reserved_qps = 10,
          .log_max_qps = 18,
          .log_max_cq_depth = 17,
          .log_reserved_cqs = 7,
          .log_max_cqs = 18,
          .log_max_mpts = 23,
          .log_reserved_eqs = 0,
          .log_max_eqs = 5,
          .log_reserved_mtts = 4,
          .log_max_region = 64,
          .log_reserved_mpts = 4,
          .log_max_mtt_segments = 26,
          .flags = flags,
          .reserved_uars = 1,
          .log_uar_mib = 3,
          .log_min_page = page_shift,
          .max_wqe_bytes = max_wqe_size,
          .qp_context_size = 256,
          .eq_context_size = 64,
          .cq_context_size = 64,
          .log_reserved_srqs = 4,
          .log_max_srqs = 10,
          .log_max_requester_reads = 7,
          .log_max_responder_reads = 7,
          .ack_delay_code = 15,
          .port_widths = ManagementAgent::widths,
          .max_lanes_code = ManagementAgent::eight_lanes,
          .log_gids = ManagedPort::log_guids,
          .log_pkeys = ManagedPort::log_pkeys,
          .extended_qp_context_size = 32,
          .srq_context_size = SrqContext::size,
          .uar_scratch_size = 32,
          .max_receive_wqe_bytes = max_wqe_size,
          .mtt_entry_bytes = mtt_entry_size,
          .mpt_entry_bytes = Mpt::size,
          .max_icm_bytes = 256 * gib};
}

ChipTraits read_chip_traits(ParamReader& p) {
  ChipTraits traits;
  traits.tables = p.choice<TablePlace>(
      "adapter.tables", "Where the tables live: in DDR on the card, or in ICM, which is host memory",
      {"ddr", "icm"});
  traits.doorbells = p.choice<DoorbellStyle>(
      "adapter.doorbells",
      "Whether receive and CQ counters are written to the card, or kept in records that it reads",
      {"writes", "records"});
  traits.keys = p.choice<KeyStyle>(
      "adapter.key_format",
      "A key is as the MPT holds it, or rotated by 8 bits, or rotated with a count of FMR maps",
      {"plain", "rotated", "counted"});
  p.require(traits.has_icm() || !traits.has_records(), {"adapter.tables", "adapter.doorbells"},
            "doorbell records lie in ICM");
  return traits;
}

/// What no mthca card has.
void read_later_features(ParamReader& p, DeviceLimits& limits) {
  limits.fast_register = p.flag("adapter.fast_register", "The card has fast-register and invalidate WQEs");
  limits.on_demand_paging =
      p.flag("adapter.odp", "The card has on-demand paging: an absent page faults, and is retried");
  limits.lacks_fmrs = !p.flag("adapter.fmr", "The CPU may write the card's MPT entries, as FMRs need");
  limits.iwarp = p.choice<bool>("adapter.transport",
                                "Under iWARP the sink of an RDMA read is one piece, open to remote write",
                                {"infiniband", "iwarp"});
  limits.max_mtu_code =
      log2_of(p.size("adapter.max_mtu", "The card's largest path MTU", {2 * kib, 4 * kib, true}) / 128);
  limits.max_doorbell_wqe_units = static_cast<std::uint8_t>(
      p.size("adapter.doorbell_wqe",
             "Largest WQE that the CPU writes with its doorbell, which saves the fetch", {0, max_wqe_size}) /
      wqe_unit);
  limits.max_inline_pages = static_cast<std::uint8_t>(
      p.count("fast_register.inline_pages",
              "Longest page list that a fast-register WQE holds; a longer one is fetched by DMA", {0, 64}));
}

}  // namespace

CardProfile read_card_profile(ParamReader& p) {
  CardProfile card{
      .chip = p.part<Chip>("adapter.chip",
                           "Sets the traits in configs/chips/NAME.toml, other than those that you set",
                           "chips/", {"tavor", "arbel", "sinai", "connectx3", "connectx5", "chelsio_t3"}),
      .ddr_size = p.size("adapter.ddr_size", "Tavor's on-board memory", {32 * mib, 512 * mib, true}),
      .ddr_hidden = p.flag("adapter.ddr_hidden", "The host cannot reach Tavor's DDR, so there are no FMRs"),
      .max_commands = p.count32("firmware.max_commands", "Commands that may be outstanding", {1, 256, true})};
  card.traits = read_chip_traits(p);
  card.pci_device = static_cast<std::uint16_t>(
      p.as(ParamKind::choice).count("adapter.pci_device", "The card's PCI device ID", {0, 0xFFFF}));
  card.firmware_major = static_cast<std::uint16_t>(
      p.as(ParamKind::choice)
          .count("adapter.firmware_major", "The major firmware version that QUERY_FW reports", {0, 0xFFFF}));
  card.firmware_minor = static_cast<std::uint16_t>(
      p.as(ParamKind::choice)
          .count("adapter.firmware_minor", "The minor firmware version that QUERY_FW reports", {0, 0xFFFF}));
  card.limits = common_limits();
  card.limits.ports = static_cast<std::uint8_t>(
      p.as(ParamKind::choice).count("adapter.ports", "Number of ports; only the first has a cable", {1, 2}));
  card.limits.reserved_pds = static_cast<std::uint8_t>(
      p.as(ParamKind::choice).count("adapter.reserved_pds", "PD numbers that firmware keeps", {0, 15}));
  card.limits.log_max_queue_depth =
      log2_of(p.count("adapter.max_wqes", "Most WQEs in one queue", {1024, 65536, true}));
  card.limits.max_sge =
      static_cast<std::uint8_t>(p.count("adapter.max_sge", "Most scatter entries in one WQE", {2, 59}));
  card.limits.log_max_srq_depth = card.limits.log_max_queue_depth;
  card.limits.max_receive_sge = card.limits.max_sge;
  read_later_features(p, card.limits);
  return card;
}

}  // namespace hcasim

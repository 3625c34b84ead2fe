#pragma once

#include <cstdint>

#include "firmware_cmds/abi/chip.hpp"
#include "firmware_cmds/abi/layout.hpp"

// Mailboxes of the commands that bring up the card and fill its tables. "log" is the base-2 logarithm.

namespace hcasim {

inline constexpr std::uint64_t mailbox_size = 4096;

/// WRITE_MTT: the card address of the first entry, eight bytes of zero, then the entries.
inline constexpr std::size_t write_mtt_header = 16;
inline constexpr std::uint32_t write_mtt_max_entries = 510;
inline constexpr std::uint32_t read_mtt_max_entries = 512;

inline constexpr std::uint32_t map_eq_unmap_bit = 1U << 31;

/// QUERY_FW. A register's offset in BAR 0 is its address modulo the BAR's size.
struct FirmwareInfo {
  static constexpr std::size_t size = 256;

  std::uint16_t major = 0;
  std::uint16_t minor = 0;
  std::uint16_t sub_minor = 0;
  std::uint8_t log_max_commands = 0;
  // Tavor: the part of DDR that firmware keeps.
  CardAddress area_first;
  CardAddress area_last;
  // Mem-free.
  std::uint16_t pages = 0;
  std::uint64_t interrupt_clear = 0;
  std::uint64_t eq_arm = 0;             ///< The mask of EQs to arm is written 4 bytes further on.
  std::uint64_t eq_consumer_index = 0;  ///< 8 bytes for each EQ.
  // Words in BAR 0 that stay zero unless the card has failed.
  std::uint64_t fatal_error_buffer = 0;
  std::uint32_t fatal_error_words = 0;

  static void layout(auto& io, auto& info, ChipTraits chip) {
    io.bits(0x00, 15, 0, info.major);
    io.bits(0x04, 31, 16, info.sub_minor);
    io.bits(0x04, 15, 0, info.minor);
    io.byte(0x0F, info.log_max_commands);
    io.quad(0x30, info.fatal_error_buffer);
    io.word(0x38, info.fatal_error_words);
    if (chip.has_icm()) {
      io.bits(0x00, 31, 16, info.pages);
      io.quad(0x20, info.interrupt_clear);
      io.quad(0x40, info.eq_arm);
      io.quad(0x48, info.eq_consumer_index);
    } else {
      io.quad(0x20, info.area_first);
      io.quad(0x28, info.area_last);
    }
  }
};

/// QUERY_DDR.
struct DdrInfo {
  static constexpr std::size_t size = 256;

  CardAddress first;
  CardAddress last;
  bool hidden = false;

  static void layout(auto& io, auto& info) {
    io.quad(0x00, info.first);
    io.quad(0x08, info.last);
    io.byte(0x13, 4, 4, info.hidden);
  }
};

/// QUERY_ADAPTER.
struct AdapterInfo {
  static constexpr std::size_t size = 256;

  std::uint32_t vendor = 0;
  std::uint32_t device = 0;
  std::uint32_t revision = 0;
  std::uint8_t interrupt_pin = 0;

  static void layout(auto& io, auto& info) {
    io.word(0x00, info.vendor);
    io.word(0x04, info.device);
    io.word(0x08, info.revision);
    io.byte(0x10, info.interrupt_pin);
  }
};

/// QUERY_DEV_LIM.
struct DeviceLimits {
  static constexpr std::size_t size = 256;
  static constexpr std::uint32_t transports_flags = 0x7;  ///< RC, UC and UD.
  static constexpr std::uint32_t violation_counters_flags = 0x3 << 8;
  static constexpr std::uint32_t atomics_flag = 1U << 18;
  static constexpr std::uint32_t vector_port_check_flag = 1U << 20;
  static constexpr std::uint32_t multicast_flag = 1U << 21;
  static constexpr std::uint32_t srq_flag = 1U << 6;
  static constexpr std::uint32_t windows_flag = 1U << 16;

  std::uint8_t log_max_queue_depth = 0;
  std::uint8_t log_reserved_qps = 0;
  std::uint8_t log_max_qps = 0;
  std::uint8_t log_max_cq_depth = 0;
  std::uint8_t log_reserved_cqs = 0;
  std::uint8_t log_max_cqs = 0;
  std::uint8_t log_max_mpts = 0;
  std::uint8_t log_reserved_eqs = 0;
  std::uint8_t log_max_eqs = 0;
  std::uint8_t log_reserved_mtts = 0;  ///< Segments on Tavor, entries on mem-free chips.
  std::uint8_t log_max_region = 0;
  std::uint8_t log_reserved_mpts = 0;
  std::uint8_t log_max_mtt_segments = 0;
  std::uint8_t max_mtu_code = 0;
  std::uint8_t ports = 0;
  std::uint32_t flags = 0;
  std::uint8_t reserved_uars = 0;
  std::uint8_t log_uar_mib = 0;
  std::uint8_t log_min_page = 0;
  std::uint8_t max_sge = 0;
  std::uint16_t max_wqe_bytes = 0;
  std::uint8_t reserved_pds = 0;
  std::uint16_t qp_context_size = 0;
  std::uint16_t eq_context_size = 0;
  std::uint16_t cq_context_size = 0;
  /// What later cards have. The first is the real flag for the extensions of verbs 1.2.
  bool fast_register = false;
  bool on_demand_paging = false;
  std::uint8_t log_reserved_srqs = 0;
  std::uint8_t log_max_srqs = 0;

  /// More of the same, which is all zero on an mthca card.
  bool lacks_fmrs = false;
  bool iwarp = false;
  std::uint8_t max_doorbell_wqe_units = 0;
  std::uint8_t max_inline_pages = 0;  ///< Of a fast-register WQE.
  std::uint8_t log_max_srq_depth = 0;
  std::uint8_t log_max_requester_reads = 0;
  std::uint8_t log_max_responder_reads = 0;
  std::uint8_t ack_delay_code = 0;
  std::uint8_t port_widths = 0;
  std::uint8_t max_lanes_code = 0;
  std::uint8_t log_gids = 0;
  std::uint8_t log_pkeys = 0;
  std::uint16_t extended_qp_context_size = 0;
  std::uint16_t srq_context_size = 0;
  std::uint16_t uar_scratch_size = 0;
  // Linux reads these on mem-free cards only.
  std::uint8_t max_receive_sge = 0;
  std::uint16_t max_receive_wqe_bytes = 0;
  std::uint16_t mtt_entry_bytes = 0;
  std::uint16_t mpt_entry_bytes = 0;
  std::uint64_t max_icm_bytes = 0;

  std::uint32_t max_mtu() const { return 128U << max_mtu_code; }

  static void layout(auto& io, auto& limits) {
    io.byte(0x10, limits.log_max_srq_depth);
    io.byte(0x11, limits.log_max_queue_depth);
    io.byte(0x12, 3, 0, limits.log_reserved_qps);
    io.byte(0x13, 4, 0, limits.log_max_qps);
    io.byte(0x14, 7, 4, limits.log_reserved_srqs);
    io.byte(0x15, 4, 0, limits.log_max_srqs);
    io.byte(0x19, limits.log_max_cq_depth);
    io.byte(0x1A, 3, 0, limits.log_reserved_cqs);
    io.byte(0x1B, 4, 0, limits.log_max_cqs);
    io.byte(0x1D, 5, 0, limits.log_max_mpts);
    io.byte(0x1E, 3, 0, limits.log_reserved_eqs);
    io.byte(0x1F, 2, 0, limits.log_max_eqs);
    io.byte(0x20, 7, 4, limits.log_reserved_mtts);
    io.byte(0x21, limits.log_max_region);
    io.byte(0x22, 3, 0, limits.log_reserved_mpts);
    io.byte(0x23, 5, 0, limits.log_max_mtt_segments);
    io.byte(0x29, 5, 0, limits.log_max_requester_reads);
    io.byte(0x2B, 5, 0, limits.log_max_responder_reads);
    io.byte(0x35, 4, 0, limits.ack_delay_code);
    io.byte(0x36, 7, 4, limits.max_mtu_code);
    io.byte(0x36, 3, 0, limits.port_widths);
    io.byte(0x37, 7, 4, limits.max_lanes_code);
    io.byte(0x37, 3, 0, limits.ports);
    io.byte(0x3B, 3, 0, limits.log_gids);
    io.byte(0x3F, 3, 0, limits.log_pkeys);
    io.word(0x44, limits.flags);
    io.byte(0x48, 7, 4, limits.reserved_uars);
    io.byte(0x49, 5, 0, limits.log_uar_mib);
    io.byte(0x4B, limits.log_min_page);
    io.byte(0x51, limits.max_sge);
    io.bits(0x50, 15, 0, limits.max_wqe_bytes);
    io.byte(0x55, limits.max_receive_sge);
    io.bits(0x54, 15, 0, limits.max_receive_wqe_bytes);
    io.byte(0x64, 7, 4, limits.reserved_pds);
    io.bits(0x80, 15, 0, limits.qp_context_size);
    io.bits(0x84, 15, 0, limits.extended_qp_context_size);
    io.bits(0x88, 31, 16, limits.eq_context_size);
    io.bits(0x88, 15, 0, limits.cq_context_size);
    io.bits(0x8C, 31, 16, limits.srq_context_size);
    io.bits(0x8C, 15, 0, limits.uar_scratch_size);
    io.bits(0x90, 31, 16, limits.mtt_entry_bytes);
    io.bits(0x90, 15, 0, limits.mpt_entry_bytes);
    io.byte(0x97, 0, 0, limits.fast_register);
    io.quad(0xA0, limits.max_icm_bytes);
    io.byte(0xF0, 0, 0, limits.lacks_fmrs);
    io.byte(0xF0, 1, 1, limits.iwarp);
    io.byte(0xF0, 2, 2, limits.on_demand_paging);
    io.byte(0xF1, limits.max_doorbell_wqe_units);
    io.byte(0xF2, limits.max_inline_pages);
  }
};

/// INIT_HCA: where the tables lie in DDR or ICM. The MTT's size is not given.
struct HcaLayout {
  static constexpr std::size_t size = 512;
  static constexpr std::uint64_t base_bits = ~std::uint64_t{0x1F};

  bool sinai_key_tweak = false;
  CardAddress qp_base;
  std::uint8_t log_qps = 0;
  CardAddress cq_base;
  std::uint8_t log_cqs = 0;
  CardAddress eq_base;
  std::uint8_t log_eqs = 0;
  CardAddress mpt_base;
  std::uint8_t log_mpts = 0;
  CardAddress mtt_base;
  // Mem-free: each UAR has 2^log pages of doorbell records.
  CardAddress uar_context_base;
  std::uint8_t log_uar_context_pages = 0;
  // The multicast table. Hashes fall in its first `multicast_hashes` entries; with none there is no table.
  CardAddress multicast_base;
  std::uint16_t multicast_hashes = 0;
  std::uint8_t log_multicast_entries = 0;

  static void layout(auto& io, auto& hca) {
    io.bit(0x0C, 0, hca.sinai_key_tweak);
    io.quad(0x30, hca.qp_base, base_bits);
    io.byte(0x37, 4, 0, hca.log_qps);
    io.quad(0x50, hca.cq_base, base_bits);
    io.byte(0x57, 4, 0, hca.log_cqs);
    io.quad(0x80, hca.eq_base, base_bits);
    io.byte(0x87, 4, 0, hca.log_eqs);
    io.quad(0xC0, hca.multicast_base);
    io.constant(0xD0, 8);  // The logarithm of an entry's size, the only one that is modelled.
    io.bits(0xD4, 15, 0, hca.multicast_hashes);
    io.byte(0xDB, 4, 0, hca.log_multicast_entries);
    io.quad(0xF0, hca.mpt_base);
    io.byte(0xFB, 5, 0, hca.log_mpts);
    io.quad(0x100, hca.mtt_base);
    io.byte(0x129, 4, 0, hca.log_uar_context_pages);
    io.quad(0x138, hca.uar_context_base);
  }
};

/// One piece of host memory in the mailbox of MAP_ICM, MAP_ICM_AUX or MAP_FA; it is aligned to its size.
struct IcmRecord {
  static constexpr std::size_t size = 16;
  static constexpr std::uint32_t max_count = 256;

  CardAddress icm;
  BusAddress host;
  std::uint8_t log_pages = 0;

  static void layout(auto& io, auto& record) {
    io.quad(0x00, record.icm);
    io.quad(0x08, record.host, ~(page_size - 1));
    io.bits(0x0C, 5, 0, record.log_pages);
  }
};

}  // namespace hcasim

#pragma once

#include <cstdint>

#include "base/params/reader.hpp"
#include "firmware_cmds/abi/mailboxes.hpp"

namespace hcasim {

/// What kind of card this is, as its firmware reports it.
struct CardProfile {
  Chip chip = Chip::tavor;  ///< Only its name: what sets it apart is in the other fields.
  std::uint64_t ddr_size = 0;
  bool ddr_hidden = false;
  std::uint32_t max_commands = 0;
  DeviceLimits limits;
  ChipTraits traits;
  std::uint16_t pci_device = 0;
  std::uint16_t firmware_major = 0;
  std::uint16_t firmware_minor = 0;

  std::uint32_t reserved_mpts() const { return 1U << limits.log_reserved_mpts; }
};

CardProfile read_card_profile(ParamReader& p);

/// Where Tavor's DDR starts among the card's addresses. Firmware keeps the top of it.
inline constexpr CardAddress ddr_base{0xFC'E000'0000};
inline constexpr std::uint64_t ddr_firmware_area = 6 * mib;

inline constexpr std::uint32_t chip_revision = 0xA1;
/// Where in BAR 0 a card would describe its failure. The model never fails.
inline constexpr std::uint64_t fatal_error_buffer = 0x80800;
/// Where the EQ registers are in BAR 0, on a chip with doorbell records.
inline constexpr std::uint64_t memfree_eq_arm = 0x41000;
inline constexpr std::uint64_t memfree_eq_consumer_index = 0x72000;

}  // namespace hcasim

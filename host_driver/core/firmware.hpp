#pragma once

#include <cstdint>
#include <vector>

#include "firmware_cmds/abi/mailboxes.hpp"
#include "host_driver/core/commands.hpp"
#include "host_driver/params.hpp"

namespace hcasim {

/// ICM is lent and taken back in chunks of this size.
inline constexpr std::uint64_t icm_chunk_size = 256 * kib;

/// What the card says of itself, and where the driver puts its tables.
struct Device {
  ChipTraits chip;
  FirmwareInfo firmware;
  DdrInfo ddr;
  DeviceLimits limits;
  HcaLayout layout;
  std::uint64_t table_bytes = 0;

  /// FMRs and direct MTT writes need this.
  bool tables_visible() const { return chip.has_icm() || !ddr.hidden; }
  /// The one doorbell page that this driver uses.
  std::uint32_t uar() const { return limits.reserved_uars; }
  std::uint64_t doorbell_page() const { return uar() * page_size; }
  CardAddress doorbell_records() const { return layout.uar_context_base + uar() * icm_chunk_size; }
};

/// Takes the card from reset to the point where INIT_HCA can be given, and back.
class Firmware {
 public:
  Firmware(Platform& platform, FrameAllocator& frames, CommandInterface& commands,
           const DriverParams& params);

  const Device& device() const { return device_; }
  void stop();

 private:
  void start_with_ddr(const DriverParams& params);
  void start_with_icm(const DriverParams& params);
  void lend(Opcode opcode, std::uint64_t pages);
  template <typename Answer>
  Answer query(Opcode opcode, auto... variant);

  FrameAllocator& frames_;
  CommandInterface& commands_;
  Device device_;
  std::vector<DmaMemory> lent_;
};

}  // namespace hcasim

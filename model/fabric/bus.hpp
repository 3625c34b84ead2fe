#pragma once

#include <tlm_utils/passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include <array>
#include <optional>

#include "base/probe.hpp"
#include "model/fabric/bus_params.hpp"
#include "model/fabric/dma_extension.hpp"
#include "model/fabric/iommu.hpp"
#include "model/host/memory_bus.hpp"
#include "model/kernel.hpp"
#include "model/resource.hpp"

namespace hcasim {

/// PCI-X or PCIe between one host and its adapter. It adds each transaction's time to the annotated delay.
class Bus : public sc_core::sc_module {
 public:
  tlm_utils::passthrough_target_socket<Bus> from_cpu{"from_cpu"};
  tlm_utils::simple_initiator_socket<Bus> to_adapter{"to_adapter"};
  tlm_utils::passthrough_target_socket<Bus> from_adapter{"from_adapter"};
  tlm_utils::simple_initiator_socket<Bus> to_memory{"to_memory"};

  Bus(const sc_core::sc_module_name& name, const BusParams& params, MemoryBus& memory_bus, Probe& probe);

  IommuMode iommu_mode() const { return params_.iommu; }
  /// Only if it is on.
  Iommu& iommu() { return *iommu_; }

  /// Of the busier direction.
  Time busy() const { return std::max(down_.busy(sim_now()), up_.busy(sim_now())); }

 private:
  struct Transit {
    Time occupancy;  ///< How long it keeps others off the bus.
    Time duration;   ///< From getting the bus until the last byte has arrived.
  };

  enum class Control : std::uint8_t { mmio_write, mmio_read, dma_write, dma_read };

  void carry_mmio_read(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  /// Also any write that a timeline must show.
  void carry_long_write(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  void carry_mmio(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  void carry_dma(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  Time book_burst(DmaExtension& burst, std::uint32_t length, Time ready);
  Time translate_burst(DmaExtension& burst, Time ready, Time done);
  /// How long the IOMMU holds the access up; nothing if it forbids it.
  std::optional<Time> translate_control(Extent range, Time ready);
  Time book_control(Control what, Channel& channel, Transit transit, Time ready);
  void report_control(Control what, Time begin, Time end);

  Time wire_time(std::uint32_t offset, std::uint32_t length, std::uint32_t packet) const;
  Transit write_transit(std::uint32_t offset, std::uint32_t length) const;
  Transit read_transit(std::uint32_t offset, std::uint32_t length) const;

  /// Most transactions are short, and their times are looked up.
  static constexpr std::uint32_t tabulated = 256;
  Transit control_write(std::uint32_t length) const {
    if (length < tabulated) [[likely]]
      return short_writes_[length];
    return write_transit(0, length);
  }
  Transit control_read(std::uint32_t length) const {
    return length < tabulated ? short_reads_[length] : read_transit(0, length);
  }

  BusParams params_;
  std::array<Transit, tabulated> short_writes_;
  std::array<Transit, tabulated> short_reads_;
  MemoryBus& memory_bus_;
  Probe& probe_;
  Channel down_;
  Channel own_up_;
  Channel& up_;  ///< Towards the host. On PCI-X it is `down_`.
  Time packet_time_;
  TrackId payload_down_track_;
  TrackId payload_up_track_;
  TrackId control_track_;
  Time train_begin_;
  Time train_end_;
  std::unique_ptr<Iommu> iommu_;
};

}  // namespace hcasim

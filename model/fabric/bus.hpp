#pragma once

#include <tlm_utils/passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include <array>

#include "base/probe.hpp"
#include "model/fabric/bus_params.hpp"
#include "model/fabric/dma_extension.hpp"
#include "model/fabric/iommu.hpp"
#include "model/fabric/posted_write_target.hpp"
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

  /// A write that leaves the CPU at `issued`. It is timed as one through `from_cpu` is.
  void post_write(std::uint64_t address, ConstBytes data, Time issued) {
    if (data.size() >= tabulated || write_target_ == nullptr || probe_.recording()) [[unlikely]]
      return post_any_write(address, data, issued);
    const Transit transit = short_writes_[data.size()];
    const Time start = down_.book_control(sim_now(), issued, transit.occupancy, packet_time_);
    write_target_->post_write(address, data, start + transit.duration);
  }
  /// From now on those writes end there, and not at `to_adapter`.
  void post_writes_to(PostedWriteTarget& target) { write_target_ = &target; }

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

  void post_any_write(std::uint64_t address, ConstBytes data, Time issued);
  void carry_mmio(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  void carry_dma(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  void carry_control(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  Time book_burst(DmaExtension& burst, std::uint32_t length, Time ready);
  Time translate_burst(DmaExtension& burst, Time ready, Time done);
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
  PostedWriteTarget* write_target_ = nullptr;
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

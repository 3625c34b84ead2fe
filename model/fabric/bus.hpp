#pragma once

#include <tlm_utils/passthrough_target_socket.h>
#include <tlm_utils/simple_initiator_socket.h>

#include <array>
#include <bit>

#include "base/probe.hpp"
#include "model/fabric/bus_params.hpp"
#include "model/fabric/dma_extension.hpp"
#include "model/fabric/dma_port.hpp"
#include "model/fabric/iommu.hpp"
#include "model/fabric/posted_write_target.hpp"
#include "model/host/host_memory.hpp"
#include "model/host/memory_bus.hpp"
#include "model/kernel.hpp"
#include "model/resource.hpp"

namespace hcasim {

/// PCI-X or PCIe between one host and its adapter. Its sockets add each transaction's time to the annotated
/// delay. Posted writes and DMA are so many that they can also come as plain calls, with the same timing.
class Bus final : public sc_core::sc_module, public DmaPort {
 public:
  tlm_utils::passthrough_target_socket<Bus> from_cpu{"from_cpu"};
  tlm_utils::simple_initiator_socket<Bus> to_adapter{"to_adapter"};
  tlm_utils::passthrough_target_socket<Bus> from_adapter{"from_adapter"};

  Bus(const sc_core::sc_module_name& name, const BusParams& params, HostMemory& memory, MemoryBus& memory_bus,
      Probe& probe);

  bool read(BusAddress address, Bytes into, Time& time) override;
  bool write(BusAddress address, ConstBytes data, Time& time) override;
  Booking book(const DmaBurst& burst, Time ready) override;
  bool read_booked(BusAddress address, Bytes into) override { return memory_.dma_read(address, into); }
  bool write_booked(BusAddress address, ConstBytes data) override {
    return memory_.dma_write(address, data, sim_now());
  }

  /// A write that leaves the CPU at `issued`. It is timed as one through `from_cpu` is.
  void post_write(std::uint64_t address, ConstBytes data, Time issued) {
    if (data.size() >= tabulated || write_target_ == nullptr || probe_.recording()) [[unlikely]]
      return post_any_write(address, data, issued);
    write_target_->post_write(address, data, slip_in(down_, writes_.by_length[data.size()], issued));
  }
  /// A write to the card's memory for each 64-bit word, of which the first leaves at `issued` and the others
  /// at intervals. Each takes its own time on the bus, and they take effect together with the last.
  void post_words(std::uint64_t address, ConstBytes words, Time issued, Time interval);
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
  bool carry_control(Control what, Extent range, Time& time);
  bool carry_any_control(Control what, Extent range, Time& time);
  void translate_burst(const DmaBurst& burst, Time ready, Booking& booking);
  /// These return when the transfer is through. The first leaves no span in a timeline.
  Time slip_in(Channel& channel, Transit transit, Time ready) const {
    return channel.book_control(sim_now(), ready, transit.occupancy, packet_time_) + transit.duration;
  }
  Time book_control(Control what, Channel& channel, Transit transit, Time ready);

  void report_control(Control what, Time begin, Time end);

  Time wire_time(std::uint32_t offset, std::uint32_t length, std::uint32_t packet) const;
  Transit write_transit(std::uint32_t offset, std::uint32_t length) const;
  Transit read_transit(std::uint32_t offset, std::uint32_t length) const;

  /// Most transactions are short, or as long as a packet or a page, and their times are looked up.
  static constexpr std::uint32_t tabulated = 256;
  struct Transits {
    std::array<Transit, tabulated> by_length;
    std::array<Transit, 32> by_log_length;
  };
  /// Of a transfer that starts `offset` bytes into its message.
  Transit transit_of(bool write, std::uint32_t length, std::uint32_t offset = 0) const {
    const Transits& known = write ? writes_ : reads_;
    if (offset == 0 && length < tabulated) return known.by_length[length];
    const bool power_of_two = (length & (length - 1)) == 0;  // std::has_single_bit would be a library call.
    if (offset == 0 && power_of_two) return known.by_log_length[std::countr_zero(length)];
    return write ? write_transit(offset, length) : read_transit(offset, length);
  }

  BusParams params_;
  Transits writes_;
  Transits reads_;
  PostedWriteTarget* write_target_ = nullptr;
  HostMemory& memory_;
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

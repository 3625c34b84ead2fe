#pragma once

#include <functional>

#include "host_driver/platform.hpp"
#include "model/fabric/bus.hpp"
#include "model/host/cpu.hpp"
#include "model/sparse_memory.hpp"

namespace hcasim {

/// The driver's platform on a simulated host.
class NodePlatform final : public Platform {
 public:
  NodePlatform(Cpu& cpu, SparseMemory& memory, Bus& bus, Probe& probe, ChipTraits chip, bool moves_payload)
      : cpu_(cpu), memory_(memory), bus_(bus), probe_(probe), chip_(chip), moves_payload_(moves_payload) {}

  /// Told of every posted write, if set.
  std::function<void(Bar, std::uint64_t, ConstBytes)> on_mmio_write;

  ChipTraits chip_traits() const override { return chip_; }
  MemoryMap memory_map() const override { return MemoryMap(memory_.size()); }
  Probe& probe() override { return probe_; }

  void mmio_write(Bar bar, std::uint64_t offset, ConstBytes data) override;
  void mmio_write_words(Bar bar, std::uint64_t offset, ConstBytes words) override;
  std::uint32_t mmio_read32(Bar bar, std::uint64_t offset) override;

  void load(BusAddress address, Bytes into) override;
  void store(BusAddress address, ConstBytes data) override;
  void store_timed(BusAddress address, ConstBytes data) override;
  void clear_pages(Extent pages) override;
  bool moves_payload() const override { return moves_payload_; }

  IommuMode iommu_mode() const override { return bus_.iommu_mode(); }
  void iommu_map(Extent memory) override { bus_.iommu().map(memory); }
  void iommu_unmap(Extent memory) override { bus_.iommu().unmap(memory); }
  void iotlb_invalidate(Extent memory) override { bus_.iommu().invalidate(memory); }
  void iotlb_wipe() override { bus_.iommu().wipe(); }

  Time now() const override { return cpu_.now(); }
  void spend(Time cpu_time) override { cpu_.spend(cpu_time); }
  void spend_copying(std::uint64_t bytes, Time alone) override { cpu_.copy(bytes, alone); }
  void settle() override { cpu_.settle(); }

  ThreadId this_thread() const override { return ThreadId{cpu_.current()}; }
  void sleep(const char* waiting_for) override { cpu_.sleep(waiting_for); }
  void park(const char* waiting_for) override { cpu_.park(waiting_for); }
  void wake(ThreadId thread) override { cpu_.wake(raw(thread)); }
  void sleep_for(Time duration) override { cpu_.sleep_for(duration); }
  void spin_on(Extent watched, const char* waiting_for) override;

  void spawn(std::string name, std::function<void()> body) override {
    cpu_.spawn(std::move(name), std::move(body));
  }
  void on_interrupt(std::function<void()> handler) override { cpu_.on_interrupt(std::move(handler)); }

 private:
  void watch_and_write(Bar bar, std::uint64_t offset, ConstBytes data);
  std::uint64_t checked(BusAddress address, std::uint64_t length) const;

  Cpu& cpu_;
  SparseMemory& memory_;
  Bus& bus_;
  Probe& probe_;
  ChipTraits chip_;
  bool moves_payload_;
};

}  // namespace hcasim

#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/probe.hpp"
#include "firmware_cmds/abi/chip.hpp"
#include "firmware_cmds/abi/registers.hpp"
#include "host_driver/memory_map.hpp"

namespace hcasim {

enum class ThreadId : std::uint32_t {};

/// All that the driver needs from the machine under it.
///
/// Each thread has its own clock, which `spend` moves ahead of the simulation's. Other threads run only
/// during the calls marked "yields"; between two of those a thread is atomic, and needs no lock. Settle
/// before touching state where the order among threads matters, such as a send queue or a pool.
class Platform {
 public:
  virtual ~Platform() = default;

  /// What a real driver looks up by the card's PCI device number.
  virtual ChipTraits chip_traits() const = 0;
  virtual MemoryMap memory_map() const = 0;
  virtual Probe& probe() = 0;

  /// A posted write of one register, or of a doorbell and its WQE. Writes reach the adapter in the order of
  /// the calls.
  virtual void mmio_write(Bar bar, std::uint64_t offset, ConstBytes data) = 0;
  /// A posted write for each of one or more 64-bit words.
  virtual void mmio_write_words(Bar bar, std::uint64_t offset, ConstBytes words) = 0;
  /// Waits for earlier writes and for the answer, as busy time. Yields.
  virtual std::uint32_t mmio_read32(Bar bar, std::uint64_t offset) = 0;

  /// Host memory, at no cost. `load` sees DMA writes that were due when the thread last yielded.
  virtual void load(BusAddress address, Bytes into) = 0;
  virtual void store(BusAddress address, ConstBytes data) = 0;
  /// A store of up to 64 bytes that takes effect at the thread's own time: for tables in ICM.
  virtual void store_timed(BusAddress address, ConstBytes data) = 0;
  /// Whole pages read as zero again, and take no room in the simulator.
  virtual void clear_pages(Extent pages) = 0;
  /// Whether payload bytes exist. If not, only addresses matter, and a copy just takes its time.
  virtual bool moves_payload() const = 0;

  virtual IommuMode iommu_mode() const = 0;
  /// The IOMMU's page table and its IOTLB, at no cost. Only if it is on.
  virtual void iommu_map(Extent memory) = 0;
  virtual void iommu_unmap(Extent memory) = 0;
  virtual void iotlb_invalidate(Extent memory) = 0;
  virtual void iotlb_wipe() = 0;

  /// The calling thread's clock.
  virtual Time now() const = 0;
  virtual void spend(Time cpu_time) = 0;
  /// Spends the time of a copy that takes `alone` while DMA and other cores leave memory to it. Yields.
  virtual void spend_copying(std::uint64_t bytes, Time alone) = 0;
  /// Lets the simulation catch up with the thread's clock. Yields.
  virtual void settle() = 0;

  virtual ThreadId this_thread() const = 0;
  /// Gives up the core until `wake`, and then pays a context switch. A deadlock report quotes `waiting_for`;
  /// it is null for a daemon with nothing to do. Yields, but not before the thread counts as asleep, so no
  /// wake-up is lost.
  virtual void sleep(const char* waiting_for) = 0;
  /// As `sleep`, for one of the tasks that a polling thread works on in turn: it pays no context switch.
  /// Yields.
  virtual void park(const char* waiting_for) = 0;
  /// Does nothing to a thread that is not in `sleep` or `park`.
  virtual void wake(ThreadId thread) = 0;
  /// Sleeps for a while; `wake` does not end it. Yields.
  virtual void sleep_for(Time duration) = 0;
  /// Polls, as busy time, until DMA writes to `watched` or `wake` is called. Yields.
  virtual void spin_on(Extent watched, const char* waiting_for) = 0;

  /// Starts a long-lived thread.
  virtual void spawn(std::string name, std::function<void()> body) = 0;
  /// Runs `handler` each time the interrupt line rises. It may settle, read registers and wake threads, but
  /// not sleep.
  virtual void on_interrupt(std::function<void()> handler) = 0;
};

}  // namespace hcasim

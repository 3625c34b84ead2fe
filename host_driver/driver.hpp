#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "host_driver/core/mpt_table.hpp"
#include "host_driver/core/mtt_table.hpp"
#include "host_driver/core/multicast_table.hpp"
#include "host_driver/core/numbered.hpp"

namespace hcasim {

class Cq;
class EventQueues;
class ProtectionDomain;
class Qp;
class Srq;

/// A PD is only a number, so the driver and not the adapter says how many there are.
constexpr std::uint32_t pd_count = 1U << 15;

/// What is allocated at one moment. Two that are equal show that nothing leaked in between.
struct Allocations {
  std::uint32_t mpt_entries = 0;
  std::uint32_t mtt_segments = 0;
  std::uint64_t icm_chunks = 0;
  std::uint32_t pds = 0;
  std::uint32_t cqs = 0;
  std::uint32_t qps = 0;
  std::int64_t pinned_bytes = 0;

  bool operator==(const Allocations&) const = default;
};

/// Hears, in interrupt context, of every page fault that the adapter raises.
class PageFaultListener {
 public:
  virtual ~PageFaultListener() = default;
  virtual void on_page_fault(const Eqe& fault) = 0;
};

/// Hears that an endpoint's QP has been flushed and reset, before it is connected again. It may sleep.
class ReconnectListener {
 public:
  virtual ~ReconnectListener() = default;
  virtual void before_reconnect() = 0;
};

/// The driver of one adapter. Its verbs are in verbs/.
///
/// It and every object of a verb are made and destroyed on a platform thread, as both give commands. After
/// `shut_down` or `abandon` they may be destroyed anywhere, the driver last.
class Driver {
 public:
  static constexpr std::uint32_t max_srqs = 64;

  /// Resets the card and brings it up. Throws InputError if the tables do not fit.
  Driver(Platform& platform, const DriverParams& params);
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver();

  void shut_down();
  /// Leaves the card as it is, and gives it no more commands.
  void abandon() {
    commands_.close();
    dma_.close();
  }
  bool running() const { return commands_.is_open(); }

  Platform& platform() const { return platform_; }
  Probe& probe() const { return probe_; }
  const DriverParams& params() const { return params_; }
  const DriverCosts& costs() const { return params_.costs; }
  const Device& device() const { return firmware_.device(); }
  const AdapterInfo& adapter_info() const { return adapter_info_; }
  Allocations allocations() const;

  /// Any firmware command can be given through this.
  CommandInterface& commands() { return commands_; }
  Errno nop();
  MptTable& mpt() { return mpt_; }
  MttTable& mtt() { return mtt_; }
  MulticastTable& multicast() { return multicast_; }
  DmaMapper& dma() { return dma_; }
  FrameAllocator& frames() { return frames_; }
  /// `fmr.max_remaps`, or the device's limit if that is lower.
  std::uint32_t max_remaps() const { return std::min(params_.max_remaps, mpt_.format().max_maps()); }

  void add_level(Gauge gauge, std::int64_t change) const {
    if (running()) probe_.add_level(gauge, change, platform_.now());
  }
  void charge_system_call() const;
  /// Takes the time of a copy by the CPU, and counts its bytes. Yields.
  void charge_copy(std::uint64_t bytes) const;

  // The rest serves the verbs.
  TableMemory& table_memory() { return table_memory_; }
  EventQueues& event_queues() { return *event_queues_; }
  Pd own_pd() const { return own_pd_; }
  Numbered<Pd, ProtectionDomain>& pds() { return pds_; }
  Numbered<Cqn, Cq>& cqs() { return cqs_; }
  Numbered<Srqn, Srq>& srqs() { return srqs_; }
  Numbered<Qpn, Qp>& qps() { return qps_; }

  template <typename Doorbell>
  void ring_doorbell(const Doorbell& doorbell, auto... variant) const {
    platform_.mmio_write(Bar::uar, device().doorbell_page() + Doorbell::offset, encode(doorbell, variant...));
  }
  /// Each mem-free CQ and QP has two doorbell records; this is the first.
  std::uint32_t first_record(Cqn cqn) const;
  std::uint32_t first_record(Qpn qpn) const;
  std::uint32_t record_of(Srqn srqn) const;
  void write_record(std::uint32_t record, std::uint32_t counter) const;

  void listen(PageFaultListener& listener) { fault_listeners_.push_back(&listener); }
  void forget(PageFaultListener& listener) { std::erase(fault_listeners_, &listener); }
  void notify_page_fault(const Eqe& fault) const;
  void listen(ReconnectListener& listener) { reconnect_listeners_.push_back(&listener); }
  void forget(ReconnectListener& listener) { std::erase(reconnect_listeners_, &listener); }
  void notify_reconnect() const;

 private:
  void open_adapter();

  Platform& platform_;
  Probe& probe_;
  DriverParams params_;
  DmaMapper dma_;
  FrameAllocator frames_;
  CommandInterface commands_;
  Firmware firmware_;
  TableMemory table_memory_;
  MttTable mtt_;
  MptTable mpt_;
  MulticastTable multicast_;
  Numbered<Pd, ProtectionDomain> pds_;
  Numbered<Cqn, Cq> cqs_;
  Numbered<Qpn, Qp> qps_;
  Numbered<Srqn, Srq> srqs_;
  AdapterInfo adapter_info_;
  Pd own_pd_{};
  MptSlot own_region_;
  std::unique_ptr<EventQueues> event_queues_;
  std::vector<PageFaultListener*> fault_listeners_;
  std::vector<ReconnectListener*> reconnect_listeners_;
};

}  // namespace hcasim

#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "host_driver/core/daemon.hpp"
#include "host_driver/os/address_space.hpp"
#include "host_driver/verbs/region.hpp"

namespace hcasim {

class ParamReader;

struct PagerCosts {
  Time fault;
  Time invalidation;
};

PagerCosts read_pager_costs(ParamReader& p);

/// The on-demand regions of one PD in user space. Nothing is pinned: a thread fills in MTT entries when the
/// adapter faults, and pages that the process loses are taken from the adapter before they are freed.
class OnDemandPager : private PageFaultListener, private MappingObserver {
 public:
  OnDemandPager(ProtectionDomain& pd, const PagerCosts& costs);
  OnDemandPager(const OnDemandPager&) = delete;
  OnDemandPager& operator=(const OnDemandPager&) = delete;
  ~OnDemandPager() override;

  /// The range need not be mapped. ENOSYS without `adapter.odp`.
  Result<Key> register_region(VirtualAddress address, std::uint64_t length, Access rights);
  Errno deregister(Key key);
  /// Gives the adapter those pages of the region before it faults on them. EFAULT if one is not mapped.
  Errno prefetch(Key key, PageRange range);
  /// A fault that cannot be served, as on an unmapped page, ends its region: the access then fails, and is
  /// not retried for ever.
  bool is_registered(Key key) const { return regions_.contains(key); }

 private:
  struct Region {
    MemoryRegion region;
    PageRange range;
    std::map<std::uint64_t, BusAddress> present;  ///< The frames that the adapter has been given, by page.
  };
  struct Fault {
    Key key;
    PageRange range;
    bool operator==(const Fault&) const = default;
  };

  void on_page_fault(const Eqe& fault) override;
  void on_change(MappingChange change, PageRange range) override;
  void serve_faults();
  /// Spends `overhead` unless all of the pages are present already.
  Errno bring_in(Region& region, PageRange range, Time overhead);
  /// Appends the frames that the adapter loses.
  void take_out(Region& region, PageRange range, std::vector<Extent>& lost);
  Errno end_region(std::map<Key, Region>::node_type region);

  ProtectionDomain& pd_;
  Driver& driver_;
  AddressSpace& process_;
  PagerCosts costs_;
  Semaphore lock_;
  std::map<Key, Region> regions_;
  std::deque<Fault> faults_;
  Daemon thread_;
};

}  // namespace hcasim

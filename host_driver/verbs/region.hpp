#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "host_driver/os/pin.hpp"
#include "host_driver/verbs/pd.hpp"

namespace hcasim {

/// A memory region. Its lkey and rkey are the same.
class MemoryRegion {
 public:
  MemoryRegion() = default;
  MemoryRegion(MemoryRegion&&) = default;
  MemoryRegion& operator=(MemoryRegion&& other) noexcept {
    replace_owner(*this, other);
    return *this;
  }
  /// If windows are still bound the region cannot go, and all that it holds stays allocated.
  ~MemoryRegion();

  /// Whether it is registered.
  explicit operator bool() const { return pd_ != nullptr; }
  Key key() const { return slot_.key(); }
  MptIndex index() const { return slot_.index(); }
  VirtualAddress start() const { return start_; }
  std::uint64_t page_bytes() const { return std::uint64_t{1} << shift_; }
  std::uint64_t length() const { return length_; }
  const MttRange& mtt() const { return mtt_; }
  /// User space: one for each page.
  std::span<const BusAddress> pinned_frames() const { return pin_.frames(); }

  /// dereg_mr. EBUSY, with the region as it was, while a window is bound to it.
  Errno deregister();
  /// User space: makes the whole pages from `address` on reach the frames that `pin` holds. Once the caches
  /// are wiped it unpins the old ones. EINVAL if the region's pages were merged into larger ones.
  Errno repoint(VirtualAddress address, Pin pin);

 private:
  friend class RegionBuilder;

  ProtectionDomain::Membership pd_;
  VirtualAddress start_;
  std::uint64_t length_ = 0;
  unsigned shift_ = page_shift;
  Pin pin_;
  MttRange mtt_;
  MptSlot slot_;
};

/// Kernel only: all of memory, by bus address.
Result<MemoryRegion> get_dma_mr(ProtectionDomain& pd, Access rights);

/// Kernel only: `buffers`, one after another, from `iova`. Without `path`, `driver.mtt_writes` decides.
Result<MemoryRegion> reg_phys_mr(ProtectionDomain& pd, std::span<const Extent> buffers, VirtualAddress iova,
                                 Access rights, std::optional<MttPath> path = {});

/// User space only: pins a range of the PD's process, and registers it at its own address. With
/// `Access::on_demand` nothing is pinned and every page is absent; OnDemandPager then serves its faults.
Result<MemoryRegion> reg_mr(ProtectionDomain& pd, VirtualAddress address, std::uint64_t length,
                            Access rights);

}  // namespace hcasim

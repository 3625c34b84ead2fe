#pragma once

#include <cstdint>
#include <span>

#include "host_driver/verbs/pd.hpp"
#include "host_driver/verbs/work.hpp"

namespace hcasim {

/// A region of verbs 1.2, which WQEs register and invalidate. No mthca card has them.
class FastRegion {
 public:
  /// Kernel only. ENOSYS without `adapter.fast_register`.
  static Result<FastRegion> allocate(ProtectionDomain& pd, std::uint32_t max_pages);
  FastRegion(FastRegion&&) = default;
  FastRegion& operator=(FastRegion&& other) noexcept {
    replace_owner(*this, other);
    return *this;
  }
  ~FastRegion() { deallocate(); }

  Key key() const { return slot_.key(); }
  MptIndex index() const { return slot_.index(); }

  /// Writes the page list, gives the region its next key, and returns the request to post. There is one page
  /// list, so the last such request must have executed. `iova` need not be aligned.
  Result<SendRequest> fast_register(std::span<const BusAddress> pages, VirtualAddress iova,
                                    std::uint64_t length, Access rights);
  SendRequest invalidate() const { return {.opcode = WqeOpcode::local_invalidate, .key = key()}; }
  /// Invalidates by commands, which works even when the QP has failed.
  Errno reinstall();
  Errno deallocate();

 private:
  FastRegion() = default;
  Mpt free_entry(Pd pd) const;

  ProtectionDomain::Membership pd_;
  std::uint32_t max_pages_ = 0;
  DmaMemory page_list_;
  MttRange mtt_;
  MptSlot slot_;
};

}  // namespace hcasim

#pragma once

#include <cstdint>
#include <span>

#include "host_driver/verbs/pd.hpp"

namespace hcasim {

struct FmrAttributes {
  std::uint32_t max_pages = 0;
  /// Maps between unmaps. The device's own limit caps it.
  std::uint32_t max_maps = 0;
  unsigned shift = page_shift;
  Access rights = Access::local_read;
};

/// A fast memory region: the CPU writes its MPT and MTT entries itself, so a map needs no command.
class Fmr {
 public:
  /// On mem-free chips an FMR's MTT entries must lie in one page of ICM.
  static constexpr std::uint32_t memfree_max_pages = page_size / mtt_entry_size;

  /// Kernel only. ENOSYS if the CPU cannot see the tables.
  static Result<Fmr> allocate(ProtectionDomain& pd, FmrAttributes attributes);
  Fmr(Fmr&&) = default;
  Fmr& operator=(Fmr&& other) noexcept {
    replace_owner(*this, other);
    return *this;
  }
  /// Unmaps first, if it has to.
  ~Fmr();

  Key key() const { return slot_.key(); }
  MptIndex index() const { return slot_.index(); }
  /// Maps since the last unmap.
  std::uint32_t maps() const { return maps_; }
  bool worn_out() const { return maps_ >= attributes_.max_maps; }

  /// Gives the FMR its next key. The earlier ones work for as long as the adapter has them cached. Does not
  /// yield.
  Errno map(std::span<const BusAddress> pages, VirtualAddress iova);
  /// One SYNC_TPT for the whole list, after which all their keys are dead.
  static Errno unmap(std::span<Fmr* const> fmrs);
  Errno unmap();
  /// Ends the keys by HW2SW_MPT, which spares the rest of the caches, and installs a blank entry again.
  Errno reinstall();
  /// EBUSY unless it is unmapped.
  Errno deallocate();

 private:
  Fmr() = default;
  Mpt blank_entry() const;
  void write_status(std::byte status) const;
  void write_key_and_range(VirtualAddress iova, std::uint64_t length) const;

  ProtectionDomain::Membership pd_;
  FmrAttributes attributes_;
  MttRange mtt_;
  MptSlot slot_;
  std::uint32_t maps_ = 0;
  GrantMark unmapping_;
};

}  // namespace hcasim

#include "host_driver/os/dma_mapper.hpp"

#include <algorithm>

namespace hcasim {

DmaMapper::DmaMapper(Platform& platform, const IommuCosts& costs)
    : platform_(platform), costs_(costs), mode_(platform.iommu_mode()) {
  if (mode_ != IommuMode::deferred) return;
  platform.spawn("IOTLB timeout", [this, closed = closed_] {
    while (!*closed) mind_timeout();
  });
}

Time DmaMapper::cost_of_further_pages(std::span<const Extent> memory) const {
  std::uint64_t pages = 0;
  for (const Extent& piece : memory) pages += piece.address.pages_spanned(piece.length);
  return costs_.per_page * (std::max<std::uint64_t>(pages, 1) - 1);
}

void DmaMapper::map(std::span<const Extent> memory, Life life) {
  if (!has_iommu() || memory.empty()) return;
  for (const Extent& piece : memory) platform_.iommu_map(piece);
  platform_.spend(costs_.map + cost_of_further_pages(memory));
  if (AuditListener* audit = platform_.probe().audit()) audit->on_map({memory, life});
}

void DmaMapper::unmap(std::span<const Extent> memory, Life life) {
  if (!has_iommu() || memory.empty()) return;
  for (const Extent& piece : memory) platform_.iommu_unmap(piece);
  platform_.spend(costs_.unmap + cost_of_further_pages(memory));
  const bool deferred = mode_ == IommuMode::deferred;
  if (AuditListener* audit = platform_.probe().audit()) audit->on_unmap({memory, life}, deferred);
  if (deferred) return defer_invalidation();
  for (const Extent& piece : memory) platform_.iotlb_invalidate(piece);
  await_invalidation();
}

// The IOMMU has one queue for these, and a core spins until its own request is done. Threads have clocks of
// their own, so one that is behind may be done before the others have begun.
void DmaMapper::await_invalidation() {
  const Time now = platform_.now();
  platform_.probe().count(Counter::iotlb_invalidations);
  if (now + costs_.invalidate <= invalidations_began_) return platform_.spend(costs_.invalidate);
  if (now > invalidation_ends_) invalidations_began_ = now;
  invalidation_ends_ = std::max(now, invalidation_ends_) + costs_.invalidate;
  platform_.spend(invalidation_ends_ - now);
}

void DmaMapper::defer_invalidation() {
  platform_.spend(costs_.defer);
  if (++deferred_ == costs_.batch) return wipe();
  if (deferred_ != 1) return;
  deadline_ = platform_.now() + costs_.timeout;
  if (timeout_thread_) platform_.wake(*timeout_thread_);
}

void DmaMapper::wipe() {
  deferred_ = 0;
  platform_.iotlb_wipe();
  await_invalidation();
  if (AuditListener* audit = platform_.probe().audit()) audit->on_iotlb_wipe(platform_.now());
}

void DmaMapper::mind_timeout() {
  timeout_thread_ = platform_.this_thread();
  if (deferred_ == 0) {
    platform_.sleep(nullptr);
  } else if (platform_.now() < deadline_) {
    platform_.sleep_for(deadline_ - platform_.now());
  } else {
    wipe();
  }
}

}  // namespace hcasim

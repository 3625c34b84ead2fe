#include "model/fabric/iommu.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/page_numbers.hpp"
#include "model/kernel.hpp"

namespace hcasim {

Iommu::Iommu(const CacheParams& iotlb, Probe& probe)
    : walk_(iotlb.miss),
      probe_(probe),
      track_(probe.track("IOMMU")),
      tags_(iotlb, Random(0, "IOTLB"), probe.cache(CacheId::iotlb)) {}

Iommu::Entry& Iommu::entry_of(std::uint64_t page) {
  if (leaf_numbers_.find(page / leaf_pages) == nullptr) {
    leaf_numbers_[page / leaf_pages] = leaves_.size();
    leaves_.push_back(std::make_unique<Leaf>());
  }
  return (*leaves_[*leaf_numbers_.find(page / leaf_pages)])[page % leaf_pages];
}

void Iommu::map(Extent memory) {
  for (const std::uint64_t page : pages_of(memory)) {
    Entry& entry = entry_of(page);
    if (entry.mappings++ == 0) ++entry.generation;
  }
}

void Iommu::unmap(Extent memory) {
  for (const std::uint64_t page : pages_of(memory)) {
    Entry& entry = entry_of(page);
    invariant(entry.mappings > 0, "software unmapped a page that it had not mapped for DMA");
    --entry.mappings;
  }
}

void Iommu::invalidate(Extent memory) {
  for (const std::uint64_t page : pages_of(memory)) {
    if (const std::uint32_t owner = entry_of(page).owner) tags_.clean(owner);
  }
}

std::optional<Time> Iommu::look_up(std::uint64_t page, Traffic traffic, Time ready) {
  Entry& entry = entry_of(page);
  if (entry.owner == 0) entry.owner = ++owners_;
  const CacheTag tag{page, entry.owner, entry.generation};
  if (tags_.find(tag) != TagCache::no_line) return ready;

  const Time end = tags_.miss_starts(ready) + walk_;
  tags_.hold_miss_slot(sim_now(), walk_);
  tags_.statistics().note_miss(tag, traffic, end - ready);
  probe_.span(track_, "IOTLB miss", ready, end);
  if (entry.mappings == 0) return std::nullopt;
  tags_.fill(tag);
  return end;
}

Iommu::Outcome Iommu::translate(std::span<const Extent> ranges, std::uint32_t packet, Traffic traffic,
                                Time ready) {
  std::optional<Time> first_page;
  Time last_page = ready;
  for (const Extent& range : ranges) {
    for (BusAddress address = range.address; address < range.end();) {
      const std::uint64_t bytes = std::min(range.end() - address, page_size - address.page_offset());
      const std::optional<Time> known = look_up(address.page_number(), traffic, ready);
      tags_.statistics().count_lookups(known ? ceil_div(bytes, packet) : 1);
      if (!known) {
        probe_.count(Counter::iommu_faults);
        return {false, ready, ready};
      }
      if (!first_page) first_page = known;
      last_page = std::max(last_page, *known);
      address += bytes;
    }
  }
  return {true, first_page.value_or(ready), last_page};
}

}  // namespace hcasim

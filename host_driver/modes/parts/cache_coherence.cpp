// What a RegistrationCache does when the process's pages change.

#include "host_driver/modes/parts/registration_cache.hpp"

namespace hcasim {

void RegistrationCache::on_change(MappingChange change, PageRange range) {
  if (policy_.coherence == Coherence::hooks) {
    if (change != MappingChange::unmapped) return;
    driver_.platform().spend(costs_.hook);
  }
  const Turn turn(lock_, "the registration cache");
  for (const Handle entry : overlapping(range)) apply(change, range, entry);
  if (policy_.whole_mappings && change == MappingChange::mapped) register_uncovered(range);
}

void RegistrationCache::apply(MappingChange change, PageRange range, Handle entry) {
  if (policy_.coherence != Coherence::hooks) driver_.platform().spend(costs_.notice);
  const Mappings& mappings = process_.mappings();
  if (policy_.coherence == Coherence::reserve && change != MappingChange::mapped) {
    set_reserved(*entry, entry->range.bytes() - mappings.mapped_pages(entry->range) * page_size);
    return;
  }
  const bool remaps = policy_.coherence == Coherence::remap;
  if (remaps && change == MappingChange::unmapped &&
      (!policy_.whole_mappings || mappings.first_in(entry->range)))
    return;

  driver_.probe().count(Counter::pin_cache_invalidations);
  if (!remaps || change == MappingChange::unmapped || !repin(*entry, range.overlap(entry->range)))
    retire(entry);
}

bool RegistrationCache::repin(Entry& entry, PageRange range) {
  Result<Pin> pin = process_.pin(range.address(), range.bytes(), true);
  return pin && entry.region.repoint(range.address(), *std::move(pin)) == Errno::ok;
}

void RegistrationCache::register_uncovered(PageRange range) {
  while (range.pages() > 0) {
    const auto next = first_overlap(range);
    const PageRange covered =
        next == by_first_page_.end() ? PageRange{range.end, range.end} : next->second->range;
    const PageRange gap{range.first, covered.first};
    // What cannot be registered now is tried again, a buffer at a time, when it is used.
    if (gap.pages() > 0 && fits(gap) && !over_limits(1, gap.bytes())) static_cast<void>(add(gap));
    range.first = covered.end;
  }
}

std::optional<PageRange> RegistrationCache::reserved_in(PageRange range) const {
  if (policy_.coherence != Coherence::reserve) return std::nullopt;
  const auto found = first_overlap(range);
  return found == by_first_page_.end() ? std::nullopt : std::optional(found->second->range);
}

void RegistrationCache::set_reserved(Entry& entry, std::uint64_t bytes) {
  if (bytes == entry.reserved_bytes) return;
  driver_.add_level(Gauge::reserved_address_bytes, static_cast<std::int64_t>(bytes - entry.reserved_bytes));
  entry.reserved_bytes = bytes;
}

}  // namespace hcasim

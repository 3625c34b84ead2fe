// What a RegistrationCache does when the process's pages change.

#include "host_driver/modes/parts/registration_cache.hpp"

namespace hcasim {

void RegistrationCache::on_change(MappingChange change, PageRange range) {
  if (policy_.coherence == Coherence::hooks) {
    if (change != MappingChange::unmapped) return;
    driver_.platform().spend(costs_.hook);
  }
  const Turn turn(lock_, "the registration cache");
  for (const Handle entry : overlapping(ByteRange::of(range))) apply(change, range, entry);
  count_reserved(range);
  if (policy_.whole_mappings && change == MappingChange::mapped) register_uncovered(range);
}

void RegistrationCache::apply(MappingChange change, PageRange range, Handle entry) {
  if (policy_.coherence != Coherence::hooks) driver_.platform().spend(costs_.notice);
  const PageRange changed = range.overlap(entry->pages);
  if (policy_.coherence == Coherence::reserve) {
    if (change == MappingChange::unmapped) return;
    // A discard keeps the frames of the registrations that it knew, which leaves out one still being made.
    if (change == MappingChange::discarded && holds_current_frames(*entry, changed)) return;
  }
  const bool remaps = policy_.coherence == Coherence::remap;
  if (remaps && change == MappingChange::unmapped &&
      (!policy_.whole_mappings || process_.mappings().first_in(entry->pages)))
    return;

  driver_.probe().count(Counter::pin_cache_invalidations);
  if (!remaps || change == MappingChange::unmapped || !repin(*entry, changed)) retire(entry);
}

bool RegistrationCache::holds_current_frames(const Entry& entry, PageRange range) const {
  const std::span<const BusAddress> pinned = entry.region.pinned_frames();
  for (const PageRange mapping : process_.mappings().all_in(range)) {
    const PageRange mapped = mapping.overlap(range);
    for (std::uint64_t page = mapped.first; page < mapped.end; ++page) {
      if (process_.frame_of(page) != pinned[page - entry.pages.first]) return false;
    }
  }
  return true;
}

bool RegistrationCache::repin(Entry& entry, PageRange range) {
  Result<Pin> pin = process_.pin(range.address(), range.bytes(), true);
  return pin && entry.region.repoint(range.address(), *std::move(pin)) == Errno::ok;
}

void RegistrationCache::register_uncovered(PageRange range) {
  while (range.pages() > 0) {
    const auto next = first_overlap(ByteRange::of(range));
    const PageRange covered =
        next == by_first_byte_.end() ? PageRange{range.end, range.end} : next->second->pages;
    const PageRange gap{range.first, covered.first};
    // What cannot be registered now is tried again, a buffer at a time, when it is used.
    if (gap.pages() > 0 && fits(gap) && !over_limits(1, gap.bytes()))
      static_cast<void>(add(ByteRange::of(gap)));
    range.first = covered.end;
  }
}

std::optional<PageRange> RegistrationCache::reserved_in(PageRange range) const {
  if (policy_.coherence != Coherence::reserve) return std::nullopt;
  const auto found = first_overlap(ByteRange::of(range));
  return found == by_first_byte_.end() ? std::nullopt : std::optional(found->second->pages);
}

/// Brings `reserved_address_bytes` up to date for that range.
void RegistrationCache::count_reserved(PageRange range) {
  if (policy_.coherence != Coherence::reserve) return;
  const std::uint64_t before = reserved_holes_.take(range);
  for (const Handle entry : overlapping(ByteRange::of(range))) {
    PageRange rest = entry->pages.overlap(range);
    while (const std::optional<PageRange> hole = process_.mappings().first_hole(rest)) {
      reserved_holes_.remove(*hole);  // A neighbour may hold its first page too.
      reserved_holes_.add(*hole);
      rest.first = hole->end;
    }
  }
  const std::uint64_t after = reserved_holes_.mapped_pages(range);
  if (after != before)
    driver_.add_level(Gauge::reserved_address_bytes, static_cast<std::int64_t>((after - before) * page_size));
}

}  // namespace hcasim

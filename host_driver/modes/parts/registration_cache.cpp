#include "host_driver/modes/parts/registration_cache.hpp"

#include "base/params/reader.hpp"
#include "host_driver/connection/endpoint.hpp"
#include "host_driver/modes/parts/user_buffers.hpp"

namespace hcasim {

CacheCosts read_cache_costs(ParamReader& p) {
  return {.lookup = p.time("pin_cache.lookup", "Finding a buffer's registration"),
          .hook = p.time("pin_cache.hook", "The library's hook on every call that unmaps memory"),
          .notice = p.time("pin_cache.notice", "The kernel's report of a change under one registration")};
}

RegistrationCache::RegistrationCache(const ModeSetup& setup, const CachePolicy& policy)
    : driver_(setup.driver),
      pd_(setup.pd),
      process_(*setup.process),
      policy_(policy),
      costs_(read_params(setup.config, read_cache_costs)),
      endpoints_(setup.endpoints.begin(), setup.endpoints.end()),
      max_pages_(registrable_pages(setup)),
      max_chunks_(policy.whole_mappings ? setup.max_chunks : 1),
      lock_(driver_.platform(), 1),
      released_(driver_.platform()),
      held_(setup.slots) {
  if (policy_.coherence != Coherence::none) process_.observe(*this);
  if (!policy_.whole_mappings) return;
  const Turn turn(lock_, "the registration cache");
  for (const PageRange mapping : process_.mappings().all_in(all_user_pages)) register_uncovered(mapping);
}

RegistrationCache::~RegistrationCache() {
  process_.forget(*this);
  for (Entry& entry : entries_) set_reserved(entry, 0);
}

std::uint64_t RegistrationCache::reach(const Buffer& buffer, std::uint32_t /*max_chunks*/) const {
  return reach_of_pages(buffer, max_pages_);
}

bool RegistrationCache::expose(Exposure& exposure) {
  const Buffer& buffer = exposure.buffer;
  const PageRange wanted = PageRange::of(buffer.address, buffer.length);
  std::vector<Handle>& held = held_[exposure.slot];
  const Turn turn(lock_, "the registration cache");
  driver_.platform().spend(costs_.lookup);
  if (find_cover(wanted, held)) {
    driver_.probe().count(Counter::pin_cache_hits);
  } else {
    driver_.probe().count(Counter::pin_cache_misses);
    held.clear();
    Result<Handle> entry = register_miss(wanted);
    if (!entry) return false;
    held.push_back(*entry);
  }
  ++requests_;
  for (const Handle entry : held) {
    ++entry->users;
    entries_.splice(entries_.end(), entries_, entry);
    const VirtualAddress begin = std::max(buffer.address, entry->range.address());
    const VirtualAddress end =
        std::min(buffer.address + buffer.length, entry->range.address() + entry->range.bytes());
    exposure.chunks.push_back({entry->region.key(), begin, static_cast<std::uint32_t>(end - begin)});
  }
  return true;
}

void RegistrationCache::withdraw(Exposure& exposure, Outcome /*outcome*/) {
  for (const Handle entry : held_[exposure.slot]) {
    if (--entry->users == 0 && !entry->findable) destroy(entry);
  }
  held_[exposure.slot].clear();
  --requests_;
  released_.wake_all();
  // Regions in use may exceed the limits, and go as soon as they can.
  if (!over_limits(0, 0)) return;
  const Turn turn(lock_, "the registration cache");
  while (over_limits(0, 0) && evict_one()) {
  }
}

std::map<std::uint64_t, RegistrationCache::Handle>::const_iterator RegistrationCache::first_overlap(
    PageRange range) const {
  auto found = by_first_page_.upper_bound(range.first);
  if (found != by_first_page_.begin() && std::prev(found)->second->range.end > range.first) --found;
  return found != by_first_page_.end() && found->first < range.end ? found : by_first_page_.end();
}

std::vector<RegistrationCache::Handle> RegistrationCache::overlapping(PageRange range) const {
  std::vector<Handle> found;
  for (auto next = first_overlap(range); next != by_first_page_.end() && next->first < range.end; ++next)
    found.push_back(next->second);
  return found;
}

bool RegistrationCache::find_cover(PageRange wanted, std::vector<Handle>& cover) const {
  for (auto next = first_overlap(wanted); wanted.pages() > 0; ++next) {
    if (next == by_first_page_.end() || next->first > wanted.first || cover.size() == max_chunks_)
      return false;
    cover.push_back(next->second);
    wanted.first = next->second->range.end;
  }
  return true;
}

bool RegistrationCache::fits(PageRange range) const {
  // Pinning faults pages in for good, so a guess must not use up memory.
  const FrameAllocator& frames = driver_.frames();
  const std::uint64_t spare = (frames.total_frames() - frames.process_frames()) / 2;
  return range.pages() <= std::min({process_.lockable_pages(), driver_.mtt().largest_range(), spare}) &&
         range.bytes() <= policy_.max_bytes && !process_.mappings().first_hole(range);
}

PageRange RegistrationCache::widened(PageRange wanted) const {
  PageRange range = wanted;
  if (policy_.whole_mappings) {
    for (const PageRange mapping : process_.mappings().all_in(wanted)) range = range.hull(mapping);
  }
  if (policy_.merge) {
    for (const Handle entry : overlapping(range)) range = range.hull(entry->range);
  }
  return fits(range) ? range : wanted;
}

Result<RegistrationCache::Handle> RegistrationCache::register_miss(PageRange wanted) {
  if (policy_.whole_mappings) driver_.probe().count(Counter::fallbacks);
  PageRange range = widened(wanted);
  for (const Handle entry : overlapping(range)) retire(entry);
  while (over_limits(1, range.bytes()) && evict_one()) {
  }
  for (;;) {
    const std::uint32_t others = requests_;
    Result<Handle> entry = add(range);
    if (entry) return entry;
    if (range != wanted) {
      range = wanted;
    } else if (entry.error() != Errno::enomem) {
      return entry;
    } else if (!evict_one()) {
      if (others == 0) return entry;
      driver_.probe().count(Counter::resource_waits);
      released_.wait_until("room for a registration", [&] { return requests_ < others; });
    }
  }
}

Result<RegistrationCache::Handle> RegistrationCache::add(PageRange range) {
  Result<MemoryRegion> region = reg_mr(pd_, range.address(), range.bytes(), policy_.rights);
  if (!region) return region.error();
  const auto entry = entries_.insert(entries_.end(), {range, *std::move(region)});
  by_first_page_.emplace(range.first, entry);
  findable_bytes_ += range.bytes();
  return entry;
}

bool RegistrationCache::over_limits(std::uint32_t more_regions, std::uint64_t more_bytes) const {
  return by_first_page_.size() + more_regions > policy_.max_regions ||
         findable_bytes_ + more_bytes > policy_.max_bytes;
}

bool RegistrationCache::evict_one() {
  const auto idle = std::find_if(entries_.begin(), entries_.end(),
                                 [](const Entry& entry) { return entry.users == 0 && entry.findable; });
  if (idle == entries_.end()) return false;
  driver_.probe().count(Counter::pin_cache_evictions);
  retire(idle);
  return true;
}

void RegistrationCache::retire(Handle entry) {
  by_first_page_.erase(entry->range.first);
  findable_bytes_ -= entry->range.bytes();
  entry->findable = false;
  set_reserved(*entry, 0);
  if (entry->users == 0) destroy(entry);
}

void RegistrationCache::destroy(Handle entry) {
  if (entry->region.deregister() == Errno::ebusy) {
    // The unbind of a window was launched and has not executed yet.
    for (Endpoint* endpoint : endpoints_) endpoint->drain();
  }
  entries_.erase(entry);
}

}  // namespace hcasim

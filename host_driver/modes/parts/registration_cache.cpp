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
  by_first_byte_.clear();
  count_reserved(all_user_pages);
}

std::uint64_t RegistrationCache::reach(const Buffer& buffer, std::uint32_t /*max_chunks*/) const {
  return reach_of_pages(buffer, max_pages_);
}

bool RegistrationCache::expose(Exposure& exposure) {
  const Buffer& buffer = exposure.buffer;
  const ByteRange wanted{buffer.address, buffer.address + buffer.length};
  std::vector<Handle>& held = held_[exposure.slot];
  const Turn turn(lock_, "the registration cache");
  driver_.platform().spend(costs_.lookup);
  if (find_cover(wanted.pages(), held)) {
    driver_.probe().count(Counter::pin_cache_hits);
  } else {
    driver_.probe().count(Counter::pin_cache_misses);
    held.clear();
    Result<Handle> entry = register_miss(wanted);
    if (!entry) return false;
    held.push_back(*entry);
  }
  ++requests_;
  VirtualAddress begin = wanted.begin;
  for (const Handle entry : held) {
    ++entry->users;
    entries_.splice(entries_.end(), entries_, entry);
    const VirtualAddress end = std::min(wanted.end, ByteRange::of(entry->pages).end);
    exposure.chunks.push_back({entry->region.key(), begin, static_cast<std::uint32_t>(end - begin)});
    begin = end;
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

RegistrationCache::Index::const_iterator RegistrationCache::first_overlap(ByteRange range) const {
  auto found = by_first_byte_.upper_bound(range.begin);
  if (found != by_first_byte_.begin() && std::prev(found)->second->bytes.end > range.begin) --found;
  return found != by_first_byte_.end() && found->first < range.end ? found : by_first_byte_.end();
}

std::vector<RegistrationCache::Handle> RegistrationCache::overlapping(ByteRange range) const {
  std::vector<Handle> found;
  for (auto next = first_overlap(range); next != by_first_byte_.end() && next->first < range.end; ++next)
    found.push_back(next->second);
  return found;
}

bool RegistrationCache::find_cover(PageRange wanted, std::vector<Handle>& cover) const {
  while (wanted.pages() > 0) {
    // Of those that start in or before the first page, the last one reaches furthest.
    const auto beyond = by_first_byte_.lower_bound(wanted.address() + page_size);
    if (beyond == by_first_byte_.begin() || cover.size() == max_chunks_) return false;
    const auto entry = std::prev(beyond)->second;
    if (entry->pages.end <= wanted.first) return false;
    cover.push_back(entry);
    wanted.first = entry->pages.end;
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

RegistrationCache::ByteRange RegistrationCache::widened(ByteRange wanted) const {
  ByteRange range = wanted;
  if (policy_.whole_mappings) {
    for (const PageRange mapping : process_.mappings().all_in(wanted.pages()))
      range = range.hull(ByteRange::of(mapping));
  }
  if (policy_.merge) {
    for (const Handle entry : overlapping(range)) range = range.hull(entry->bytes);
  }
  return fits(range.pages()) ? range : wanted;
}

Result<RegistrationCache::Handle> RegistrationCache::register_miss(ByteRange wanted) {
  ByteRange range = widened(wanted);
  const std::vector<Handle> replaced = overlapping(range);
  const bool grows = policy_.merge && !replaced.empty() && range.begin <= replaced.front()->bytes.begin &&
                     replaced.back()->bytes.end <= range.end;
  if (policy_.whole_mappings) {
    driver_.probe().count(Counter::fallbacks);
  } else if (grows) {
    driver_.probe().count(Counter::cache_growths);
  }
  for (const Handle entry : replaced) retire(entry);
  while (over_limits(1, range.pages().bytes()) && evict_one()) {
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

Result<RegistrationCache::Handle> RegistrationCache::add(ByteRange range) {
  const PageRange pages = range.pages();
  Result<MemoryRegion> region = reg_mr(pd_, pages.address(), pages.bytes(), policy_.rights);
  if (!region) return region.error();
  const auto entry = entries_.insert(entries_.end(), {range, pages, *std::move(region)});
  by_first_byte_.emplace(range.begin, entry);
  findable_bytes_ += pages.bytes();
  return entry;
}

bool RegistrationCache::over_limits(std::uint32_t more_regions, std::uint64_t more_bytes) const {
  return by_first_byte_.size() + more_regions > policy_.max_regions ||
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
  by_first_byte_.erase(entry->bytes.begin);
  findable_bytes_ -= entry->pages.bytes();
  entry->findable = false;
  count_reserved(entry->pages);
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

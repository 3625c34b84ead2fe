#include "model/cache/cache_statistics.hpp"

#include <utility>

#include "base/random.hpp"

namespace hcasim {
namespace {

std::uint64_t identity_of(const CacheTag& tag) { return mix_bits(tag.address) + tag.key; }

}  // namespace

CacheStatistics::CacheStatistics(const CacheParams& params, std::uint32_t lines, std::uint32_t line_entries,
                                 CacheCounts& counts)
    : counts_(counts), same_size_({lines}) {
  counts.entries = lines * line_entries;
  counts.line_entries = line_entries;
  if (!params.draws_curve) return;
  std::vector<std::uint32_t> sizes;
  for (std::uint32_t size = 1; size <= max_cache_entries / line_entries; size *= 2) sizes.push_back(size);
  all_sizes_.emplace(sizes);
  counts.misses_by_size.resize(sizes.size());
}

inline CacheStatistics::Owner& CacheStatistics::owner_of(std::uint32_t number) {
  if (number >= owners_.size()) [[unlikely]]
    owners_.resize(number + 1);
  return owners_[number];
}

[[gnu::noinline]] void CacheStatistics::add_to_curve(std::uint64_t line, std::uint32_t owner) {
  Place place{line};
  const std::size_t missed = all_sizes_->use(place, owner);
  for (std::size_t size = 0; size < missed; ++size) ++counts_.misses_by_size[size];
}

CacheStatistics::Place CacheStatistics::note_fill(const CacheTag& tag) {
  last_fills_[tag.address] = {tag.key, ++step_};
  Owner& owner = owner_of(tag.owner);
  if (!std::exchange(owner.has_filled, true)) owner.first_key = tag.key;
  Place place{identity_of(tag)};
  same_size_.use(place, tag.owner);
  if (all_sizes_) add_to_curve(place.line, tag.owner);
  return place;
}

// A miss that no size of cache would have avoided is put down to the revocation or the wipe, even if the line
// had been evicted before.
inline MissCause CacheStatistics::cause_of_miss(const CacheTag& tag) {
  const Owner& owner = owner_of(tag.owner);
  const Fill* last = last_fills_.find(tag.address);
  if (last == nullptr || last->key != tag.key)
    return owner.has_filled && owner.first_key != tag.key ? MissCause::revoked : MissCause::cold;
  if (owner.revoked >= last->step) return MissCause::revoked;
  if (wiped_ >= last->step) return MissCause::wiped;
  return same_size_.holds(identity_of(tag)) ? MissCause::conflict : MissCause::capacity;
}

void CacheStatistics::note_miss(const CacheTag& tag, Traffic traffic, Time duration) {
  ++counts_.causes[static_cast<std::size_t>(cause_of_miss(tag))];
  if (traffic == Traffic::ring) {
    ++counts_.ring_misses;
  } else {
    ++counts_.payload_misses;
  }
  counts_.miss_time += duration;
  ++unmatched_misses_;
}

void CacheStatistics::note_revocation(std::uint32_t owner) {
  owner_of(owner).revoked = step_;
  same_size_.remove_lines_of(owner);
  if (all_sizes_) all_sizes_->remove_lines_of(owner);
}

void CacheStatistics::note_wipe() {
  wiped_ = step_;
  same_size_.clear();
  if (all_sizes_) all_sizes_->clear();
}

}  // namespace hcasim

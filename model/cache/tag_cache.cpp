#include "model/cache/tag_cache.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

namespace hcasim {

TagCache::TagCache(const CacheParams& params, Random random, CacheCounts& counts)
    : line_entries_(std::min(params.line, std::bit_floor(params.entries))),
      ways_(std::min(params.ways, params.entries / line_entries_)),
      sets_(params.entries / line_entries_ / ways_),
      set_bits_(static_cast<unsigned>(std::bit_width(sets_ - 1))),
      replacement_(params.replacement),
      random_(random),
      statistics_(params, sets_ * ways_, line_entries_, counts),
      miss_slots_(params.outstanding) {}

inline TagCache::Owner& TagCache::recounted(std::uint32_t number) {
  Owner& owner = owners_[number];
  if (owner.counted < wiped_) owner.lines = 0;
  owner.counted = clock_;
  return owner;
}

TagCache::Line TagCache::search_set(const CacheTag& tag) const {
  const Line first = first_of_set(tag);
  if (first >= tags_.size()) return no_line;
  for (Line line = first; line < first + ways_; ++line) {
    const Entry& entry = tags_[line];
    if (entry.tag.key == tag.key && entry.tag.address == tag.address && is_valid(entry)) return line;
  }
  return no_line;
}

inline TagCache::Line TagCache::victim(Line first) {
  const std::uint64_t Entry::* age = replacement_ == Replacement::lru ? &Entry::used : &Entry::filled;
  const Entry* oldest = &tags_[first];
  for (const Entry& entry : std::span(&tags_[first], ways_)) {
    if (!is_valid(entry)) return static_cast<Line>(&entry - tags_.data());
    if (entry.*age < oldest->*age) oldest = &entry;
  }
  if (replacement_ == Replacement::random) oldest = &tags_[first + random_.below(ways_)];
  --recounted(oldest->tag.owner).lines;
  --valid_lines_;
  return static_cast<Line>(oldest - tags_.data());
}

TagCache::Line TagCache::fill(const CacheTag& tag) {
  const Line first = first_of_set(tag);
  if (first >= tags_.size()) tags_.resize(first + ways_);
  if (tag.owner >= owners_.size()) owners_.resize(tag.owner + 1);
  const Line line = victim(first);
  ++clock_;
  tags_[line] = {tag, clock_, clock_, statistics_.note_fill(tag)};
  Owner& owner = recounted(tag.owner);
  ++owner.lines;
  owner.last_used = line;
  ++valid_lines_;
  return line;
}

void TagCache::clean(std::uint32_t owner) {
  if (owner >= owners_.size()) return;
  valid_lines_ -= std::exchange(recounted(owner).lines, 0);
  owners_[owner].cleaned = clock_;
  statistics_.note_revocation(owner);
}

void TagCache::wipe() {
  wiped_ = ++clock_;
  valid_lines_ = 0;
  statistics_.note_wipe();
}

}  // namespace hcasim

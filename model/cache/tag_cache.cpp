#include "model/cache/tag_cache.hpp"

#include <algorithm>
#include <bit>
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

std::uint32_t& TagCache::lines_of(std::uint32_t number) {
  if (number >= owners_.size()) owners_.resize(number + 1);
  Owner& owner = owners_[number];
  if (owner.counted < wiped_) owner.lines = 0;
  owner.counted = clock_;
  return owner.lines;
}

TagCache::Line TagCache::victim(Line first) {
  Line oldest = first;
  for (Line line = first; line < first + ways_; ++line) {
    if (!is_valid(tags_[line])) return line;
    if (tags_[line].used < tags_[oldest].used) oldest = line;
  }
  if (replacement_ == Replacement::random) oldest = first + static_cast<Line>(random_.below(ways_));
  --lines_of(tags_[oldest].tag.owner);
  --valid_lines_;
  return oldest;
}

TagCache::Line TagCache::fill(const CacheTag& tag) {
  const Line first = first_of_set(tag);
  if (first >= tags_.size()) tags_.resize(first + ways_);
  const Line line = victim(first);
  ++clock_;
  tags_[line] = {tag, clock_, clock_};
  ++lines_of(tag.owner);
  ++valid_lines_;
  statistics_.note_fill(tag);
  return line;
}

void TagCache::clean(std::uint32_t owner) {
  if (owner >= owners_.size()) return;
  valid_lines_ -= std::exchange(lines_of(owner), 0);
  owners_[owner].cleaned = clock_;
  statistics_.note_revocation(owner);
}

void TagCache::wipe() {
  wiped_ = ++clock_;
  valid_lines_ = 0;
  statistics_.note_wipe();
}

}  // namespace hcasim

#include "model/adapter/translation/tpt_cache.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace hcasim {

TptCache::TptCache(const CacheParams& params, Random random)
    : line_entries_(std::min(params.line, std::bit_floor(params.entries))),
      ways_(std::min(params.ways, params.entries / line_entries_)),
      sets_(params.entries / line_entries_ / ways_),
      set_bits_(static_cast<unsigned>(std::bit_width(sets_ - 1))),
      replacement_(params.replacement),
      random_(random) {}

std::uint32_t& TptCache::lines_of(MptIndex index) {
  if (raw(index) >= owners_.size()) owners_.resize(raw(index) + 1);
  Owner& owner = owners_[raw(index)];
  if (owner.counted < wiped_) owner.lines = 0;
  owner.counted = clock_;
  return owner.lines;
}

TptCache::Line TptCache::victim(Line first) {
  Line oldest = first;
  for (Line line = first; line < first + ways_; ++line) {
    if (!is_valid(tags_[line])) return line;
    if (tags_[line].used < tags_[oldest].used) oldest = line;
  }
  if (replacement_ == Replacement::random) oldest = first + static_cast<Line>(random_.below(ways_));
  --lines_of(tags_[oldest].tag.index);
  --valid_lines_;
  return oldest;
}

TptCache::Line TptCache::fill(const Tag& tag) {
  const Line first = first_of_set(tag);
  if (first >= tags_.size()) tags_.resize(first + ways_);
  const Line line = victim(first);
  ++clock_;
  tags_[line] = {tag, clock_, clock_};
  ++lines_of(tag.index);
  ++valid_lines_;
  return line;
}

void TptCache::clean(MptIndex index) {
  if (raw(index) >= owners_.size()) return;
  valid_lines_ -= std::exchange(lines_of(index), 0);
  owners_[raw(index)].cleaned = clock_;
}

void TptCache::wipe() {
  wiped_ = ++clock_;
  valid_lines_ = 0;
}

}  // namespace hcasim

#include "traces/timeline/lanes.hpp"

namespace hcasim {

inline bool Lanes::Lane::take(Interval wanted) {
  // Most slices begin after all that came before them.
  const bool comes_last = !recent.empty() && recent.back().end <= wanted.begin;
  if (!comes_last || recent.size() == recent.capacity() || recent.size() + 1 == 2 * remembered)
    return insert(wanted);
  recent.push_back(wanted);
  return true;
}

[[gnu::noinline]] bool Lanes::Lane::insert(Interval wanted) {
  if (wanted.begin < forgotten_until) return false;
  auto after = recent.end();
  for (; after != recent.begin() && std::prev(after)->end > wanted.begin; --after) {
    if (std::prev(after)->begin < wanted.end) return false;
  }
  recent.insert(after, wanted);
  if (recent.size() == 2 * remembered) {
    forgotten_until = recent[remembered - 1].end;
    recent.erase(recent.begin(), recent.begin() + remembered);
  }
  return true;
}

std::size_t Lanes::place(const Slice& slice) {
  // Only a differently named tail counts as a part. Other slices lie within each other by chance.
  if (parent_ && slice.end == parent_->end && slice.begin >= parent_->begin && slice.name != parent_->name) {
    parent_.reset();
    return parent_lane_;
  }
  for (std::size_t lane = 0; lane < most_lanes; ++lane) {
    if (lane == lanes_.size()) lanes_.emplace_back();
    if (!lanes_[lane].take({slice.begin, slice.end})) continue;
    parent_ = slice;
    parent_lane_ = lane;
    return lane;
  }
  return most_lanes;
}

}  // namespace hcasim

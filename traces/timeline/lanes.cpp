#include "traces/timeline/lanes.hpp"

namespace hcasim {

bool Lanes::Lane::take(Interval wanted) {
  constexpr std::ptrdiff_t remembered = 128;
  if (wanted.begin < forgotten_until) return false;
  auto after = recent.end();
  for (; after != recent.begin() && std::prev(after)->end > wanted.begin; --after) {
    if (std::prev(after)->begin < wanted.end) return false;
  }
  after == recent.end() ? void(recent.emplace_back() = wanted) : void(recent.insert(after, Interval(wanted)));
  if (std::ssize(recent) == 2 * remembered) {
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

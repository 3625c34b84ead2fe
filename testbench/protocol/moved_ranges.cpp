#include "testbench/protocol/moved_ranges.hpp"

#include <algorithm>
#include <boost/icl/interval_map.hpp>

namespace hcasim {

/// How far each moved page is from its name. Neighbours that moved alike are joined, and 0 is not stored.
struct MovedRanges::Offsets {
  boost::icl::interval_map<std::uint64_t, std::uint64_t> by_address;
};

MovedRanges::MovedRanges() : offsets_(std::make_unique<Offsets>()) {}

MovedRanges::~MovedRanges() = default;

VirtualRange MovedRanges::first_part(VirtualRange named) const {
  const auto& moved = offsets_->by_address;
  if (moved.empty()) return named;
  const std::uint64_t start = named.start.value;
  const auto next = moved.lower_bound(boost::icl::interval<std::uint64_t>::right_open(start, start + 1));
  if (next == moved.end()) return named;
  const auto& [addresses, offset] = *next;
  if (addresses.lower() > start) return {named.start, std::min(named.length, addresses.lower() - start)};
  return {named.start + offset, std::min(named.length, addresses.upper() - start)};
}

void MovedRanges::move(VirtualRange named, VirtualAddress place) {
  const std::uint64_t first = named.start.page_start().value;
  const auto pages = boost::icl::interval<std::uint64_t>::right_open(
      first, first + named.start.pages_spanned(named.length) * page_size);
  offsets_->by_address.erase(pages);
  offsets_->by_address.add({pages, place - named.start});
}

}  // namespace hcasim

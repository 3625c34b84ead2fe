#include "testbench/audit/verifier.hpp"

#include <algorithm>
#include <cstring>

#include "base/random.hpp"

namespace hcasim {
namespace {

/// Calls `visit(address, position, length)` for pieces of bounded size.
void in_pieces(std::span<const Extent> extents, std::uint64_t position, auto visit) {
  for (const Extent& extent : extents) {
    for (std::uint64_t done = 0; done < extent.length; done += 64 * kib) {
      visit(extent.address + done, position + done, std::min(64 * kib, extent.length - done));
    }
    position += extent.length;
  }
}

}  // namespace

void Verifier::mark_overlapped(TransferId io) {
  if (const auto found = open_.find(io); found != open_.end()) found->second.overlapped = true;
}

void Verifier::occupy(TransferId io, const Place& place) {
  OpenIo& opened = open_[io];
  opened.overlapped |= place.alias != 0 && place.length > place.alias;
  const auto distance = [&](VirtualAddress from, VirtualAddress to) {
    return place.alias != 0 ? (to.value % place.alias + place.alias - from.value % place.alias) % place.alias
                            : to - from;
  };
  std::vector<Occupant>& occupants = spaces_[place.space];
  for (const Occupant& other : occupants) {
    if (distance(place.start, other.place.start) >= place.length &&
        distance(other.place.start, place.start) >= other.place.length)
      continue;
    opened.overlapped = true;
    mark_overlapped(other.io);
  }
  occupants.push_back({io, place});
}

void Verifier::vacate(TransferId io, std::uint64_t space) {
  std::erase_if(spaces_[space], [&](const Occupant& occupant) { return occupant.io == io; });
}

void Verifier::close(TransferId io) {
  if (open_[io].overlapped) ++result_.skipped_ios;
  open_.erase(io);
}

void Verifier::make_pattern(TransferId io, std::uint64_t position, std::size_t length) {
  const std::uint64_t seed = mix_bits(static_cast<std::uint64_t>(io));
  const std::size_t lead = position % 8;
  pattern_.resize(length + 16);
  for (std::size_t at = 0; at < lead + length; at += 8) {
    const std::uint64_t word = mix_bits(seed + position - lead + at);
    std::memcpy(&pattern_[at], &word, sizeof word);
  }
  pattern_.erase(pattern_.begin(), pattern_.begin() + static_cast<std::ptrdiff_t>(lead));
  pattern_.resize(length);
}

void Verifier::fill(Platform& platform, std::span<const Extent> extents, TransferId io,
                    std::uint64_t position) {
  in_pieces(extents, position, [&](BusAddress address, std::uint64_t at, std::size_t length) {
    make_pattern(io, at, length);
    platform.store(address, pattern_);
  });
}

void Verifier::check(Platform& platform, std::span<const Extent> extents, TransferId io,
                     std::uint64_t position) {
  if (const auto found = open_.find(io); found != open_.end() && found->second.overlapped) return;
  in_pieces(extents, position, [&](BusAddress address, std::uint64_t at, std::size_t length) {
    make_pattern(io, at, length);
    found_.resize(length);
    platform.load(address, found_);
    result_.checked_bytes += length;
    if (std::memcmp(found_.data(), pattern_.data(), length) == 0) return;
    for (std::size_t i = 0; i < length; ++i) result_.wrong_bytes += found_[i] != pattern_[i] ? 1 : 0;
  });
}

void Verifier::forget(Platform& platform, std::span<const Extent> extents, TransferId io) {
  if (const auto found = open_.find(io); found == open_.end() || found->second.overlapped) return;
  for (const Extent& extent : extents) {
    const BusAddress first = (extent.address + (page_size - 1)).page_start();
    if (first < extent.end().page_start()) platform.clear_pages({first, extent.end().page_start() - first});
  }
}

void Verifier::forget_later(Platform& platform, std::span<const Extent> extents, TransferId io,
                            std::uint64_t position) {
  open_[io].leftovers[position] = {&platform, {extents.begin(), extents.end()}};
}

void Verifier::end_request(TransferId io, std::uint64_t position) {
  const auto leftover = open_[io].leftovers.extract(position);
  if (leftover) forget(*leftover.mapped().platform, leftover.mapped().extents, io);
}

}  // namespace hcasim

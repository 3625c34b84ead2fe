#pragma once

#include <vector>

#include "host_driver/platform.hpp"

namespace hcasim {

/// Moves bytes between two lists of one total length, if payload bytes exist. It takes no time.
inline void copy_extents(Platform& platform, std::span<const Extent> from, std::span<const Extent> to) {
  if (!platform.moves_payload()) return;
  std::vector<std::byte> bytes;
  for (const Extent& extent : from) {
    bytes.resize(bytes.size() + extent.length);
    platform.load(extent.address, Bytes(bytes).last(extent.length));
  }
  ConstBytes left = bytes;
  for (const Extent& extent : to) {
    platform.store(extent.address, left.first(extent.length));
    left = left.subspan(extent.length);
  }
}

}  // namespace hcasim

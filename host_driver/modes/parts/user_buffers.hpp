#pragma once

#include <algorithm>
#include <cstdint>

#include "host_driver/modes/table.hpp"
#include "host_driver/os/address_space.hpp"

namespace hcasim {

/// The most pages that one region of a user-space mode can have, for the lock limit and the MTT; at least
/// one.
inline std::uint64_t registrable_pages(const ModeSetup& setup) {
  return std::max<std::uint64_t>(
      1, std::min(setup.process->lockable_pages(), setup.driver.mtt().largest_range()));
}

/// How many of the buffer's first bytes lie in its first `pages`.
inline std::uint64_t reach_of_pages(const Buffer& buffer, std::uint64_t pages) {
  return std::min(buffer.length, pages * page_size - buffer.address.page_offset());
}

/// User-space regions have the iova of their virtual address.
inline Chunk chunk_of(Key key, const Buffer& buffer) {
  return {key, buffer.address, static_cast<std::uint32_t>(buffer.length)};
}

}  // namespace hcasim

#pragma once

#include <cstdint>
#include <span>

#include "base/memory_types.hpp"
#include "host_driver/result.hpp"

namespace hcasim {

/// The largest page shift with which `buffers`, seen from `iova`, make one region. EINVAL if there is none.
/// With `ignore_iova` it is the faulty rule, which can pick pages that the iova is not aligned for.
Result<unsigned> pick_page_shift(std::span<const Extent> buffers, VirtualAddress iova, bool ignore_iova);

/// Appends the pages of 2^shift bytes that `buffer` touches.
void append_pages(auto& pages, Extent buffer, unsigned shift = page_shift) {
  const std::uint64_t last = (buffer.end().value - 1) >> shift;
  for (std::uint64_t page = buffer.address.value >> shift; page <= last; ++page)
    pages.push_back({page << shift});
}

}  // namespace hcasim

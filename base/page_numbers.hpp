#pragma once

#include <boost/range/irange.hpp>

#include "base/memory_types.hpp"

namespace hcasim {

/// The numbers of the pages that an extent touches.
inline boost::integer_range<std::uint64_t> pages_of(Extent extent) {
  const std::uint64_t first = extent.address.page_number();
  return boost::irange(first, first + extent.address.pages_spanned(extent.length));
}

}  // namespace hcasim

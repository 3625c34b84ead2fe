#include "host_driver/verbs/page_layout.hpp"

#include <algorithm>
#include <bit>

#include "firmware_cmds/abi/tables.hpp"

namespace hcasim {

Result<unsigned> pick_page_shift(std::span<const Extent> buffers, VirtualAddress iova, bool ignore_iova) {
  constexpr unsigned max_shift = page_shift + max_page_code;
  if (buffers.empty()) return Errno::einval;
  const Extent first = buffers.front();
  std::uint64_t inner_edges = 0;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].length == 0 || buffers[i].end() < buffers[i].address) return Errno::einval;
    if (i > 0) inner_edges |= buffers[i].address.value | buffers[i - 1].end().value;
  }
  const std::uint64_t skew = first.address.value ^ iova.value;
  if ((inner_edges | skew) % page_size != 0) return Errno::einval;

  if (ignore_iova && buffers.size() == 1) {
    const auto fitting = static_cast<unsigned>(std::bit_width(first.address.value ^ (first.end().value - 1)));
    return std::clamp(fitting, page_shift, max_shift);
  }
  return std::min<unsigned>(std::countr_zero(inner_edges | (ignore_iova ? 0 : skew)), max_shift);
}

}  // namespace hcasim

#include "traces/assumed_buffers.hpp"

#include <algorithm>
#include <bit>

namespace hcasim {

BufferParams read_buffer_params(ParamReader& p) {
  return {
      .footprint =
          p.size("workload.footprint", "Memory that holds the assumed buffers, for I/Os that name none",
                 {2 * page_size, 64 * gib}),
      .reuse = p.fraction("workload.reuse", "Share of the I/Os with assumed buffers that use a hot one"),
      .hot_buffers =
          p.count32("workload.hot_buffers", "Number of often reused buffers of each I/O size", {1, 1U << 20}),
      .offset = p.size32("workload.buffer_offset", "Where in its first page an assumed buffer starts",
                         {0, page_size - 1}),
      .remap_share =
          p.fraction("workload.remap_share",
                     "Share of I/Os whose buffer is unmapped and mapped afresh afterwards; user space only"),
  };
}

AssumedBuffers::AssumedBuffers(const BufferParams& params, std::uint64_t seed)
    : params_(params),
      reuse_random_(seed, "buffer reuse"),
      remap_random_(seed, "buffer remaps"),
      cold_{base, params.footprint / 2 / page_size * page_size},
      hot_{base + cold_.size, cold_.size} {}

VirtualAddress AssumedBuffers::Arena::take(std::uint64_t bytes) {
  if (used + bytes > size) used = 0;
  used += bytes;
  return start + (used - bytes);
}

VirtualAddress AssumedBuffers::hot_buffer(std::uint64_t bytes) {
  const std::uint64_t stride = std::bit_ceil(bytes);
  HotSet& set = hot_sets_[static_cast<std::size_t>(std::countr_zero(stride))];
  if (set.buffers == 0) {
    set.buffers = std::clamp<std::uint64_t>(hot_.size / 2 / stride, 1, params_.hot_buffers);
    set.start = hot_.take(set.buffers * stride);
  }
  return set.start + set.uses++ % set.buffers * stride;
}

void AssumedBuffers::assign(Event& io) {
  io.remap_after |= remap_random_.chance(params_.remap_share);
  if (io.address) return;
  io.process = 0;
  // Each piece of a scatter list gets pages of its own.
  const std::uint64_t bytes =
      (ceil_div(params_.offset + io.size, page_size) + 3 * io.layout.size()) * page_size;
  io.address = (reuse_random_.chance(params_.reuse) ? hot_buffer(bytes) : cold_.take(bytes)) + params_.offset;
}

}  // namespace hcasim

#include "host_driver/os/frames.hpp"

#include <algorithm>

#include "host_driver/core/limits.hpp"

namespace hcasim {
namespace {

constexpr unsigned huge_order = order_for(pages_per_huge_page);

}  // namespace

void ReturnDmaMemory::operator()(FrameAllocator* frames) const {
  frames->dma_.unmap({&extent, 1});
  frames->platform_.clear_pages(extent);
  frames->buddy_.free(static_cast<std::uint32_t>(extent.address.page_number()),
                      order_for(extent.length / page_size));
}

FrameAllocator::FrameAllocator(Platform& platform, DmaMapper& dma, double fragmentation)
    : platform_(platform),
      dma_(dma),
      fragmentation_(fragmentation),
      total_frames_(static_cast<std::uint32_t>(platform.memory_map().allocatable().length / page_size)),
      buddy_(total_frames_) {}

DmaMemory FrameAllocator::allocate_dma(std::uint64_t bytes) {
  const std::uint64_t pages = std::max<std::uint64_t>(1, ceil_div(bytes, page_size));
  const auto first = buddy_.allocate(order_for(pages));
  if (!first) {
    platform_.probe().note_limit(driver_memory_ran_out);
    return {};
  }
  const Extent memory{{*first * page_size}, pages * page_size};
  dma_.map({&memory, 1});
  return {*this, memory};
}

std::optional<BusAddress> FrameAllocator::open_block(bool huge) {
  // The driver must always find memory for a mailbox or a chunk of ICM.
  if (buddy_.free_units() < 2 * pages_per_huge_page) return std::nullopt;
  const auto first = buddy_.allocate(huge_order);
  if (!first) return std::nullopt;
  const std::size_t number = *first / pages_per_huge_page;
  if (number >= blocks_.size()) blocks_.resize(number + 1);
  blocks_[number] = std::make_unique<Block>(Block{.huge = huge});
  return BusAddress{*first * page_size};
}

void FrameAllocator::stock_frames(BusAddress block) {
  std::vector<Extent> runs;
  for (BusAddress frame = block; frame < block + huge_page_size; frame += page_size) {
    if (runs.empty() || random_.chance(fragmentation_)) runs.push_back({frame, 0});
    runs.back().length += page_size;
  }
  for (std::size_t left = runs.size(); left > 0; --left) {
    std::swap(runs[left - 1], runs[random_.below(left)]);
    const Extent run = runs[left - 1];
    for (std::uint64_t end = run.length; end > 0; end -= page_size)
      spare_frames_.push_back(run.address + end - page_size);
  }
}

std::optional<BusAddress> FrameAllocator::map_frame() {
  if (spare_frames_.empty()) {
    const auto block = open_block(false);
    if (!block) {
      platform_.probe().note_limit(process_memory_ran_out);
      return std::nullopt;
    }
    stock_frames(*block);
  }
  const BusAddress frame = spare_frames_.back();
  spare_frames_.pop_back();
  holds(frame) = {.maps = 1};
  ++process_frames_;
  return frame;
}

std::optional<BusAddress> FrameAllocator::map_huge_frame() {
  const auto first = open_block(true);
  if (!first) return std::nullopt;
  block_of(*first).holds.fill({.maps = 1});
  block_of(*first).frames_held = pages_per_huge_page;
  process_frames_ += pages_per_huge_page;
  return first;
}

void FrameAllocator::unmap(BusAddress frame) {
  --holds(frame).maps;
  free_if_unused(frame);
}

bool FrameAllocator::pin(BusAddress frame) { return ++holds(frame).pins == 1; }

bool FrameAllocator::unpin(BusAddress frame) {
  const bool was_last = --holds(frame).pins == 0;
  free_if_unused(frame);
  return was_last;
}

void FrameAllocator::free_if_unused(BusAddress frame) {
  if (holds(frame).maps > 0 || is_pinned(frame)) return;
  --process_frames_;
  platform_.clear_pages({frame, page_size});
  if (!is_huge(frame)) {
    spare_frames_.push_back(frame);
  } else if (--block_of(frame).frames_held == 0) {
    const auto number = static_cast<std::uint32_t>(frame.value / huge_page_size);
    blocks_[number].reset();
    buddy_.free(number * pages_per_huge_page, huge_order);
  }
}

}  // namespace hcasim

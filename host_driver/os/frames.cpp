#include "host_driver/os/frames.hpp"

#include <algorithm>

namespace hcasim {
namespace {

constexpr unsigned huge_order = order_for(pages_per_huge_page);
constexpr std::uint32_t mapped_hold = 1;
constexpr std::uint32_t pin_hold = 2;

}  // namespace

void ReturnDmaMemory::operator()(FrameAllocator* frames) const {
  frames->platform_.clear_pages(extent);
  frames->buddy_.free(static_cast<std::uint32_t>(extent.address.page_number()),
                      order_for(extent.length / page_size));
}

FrameAllocator::FrameAllocator(Platform& platform, double fragmentation)
    : platform_(platform),
      fragmentation_(fragmentation),
      total_frames_(static_cast<std::uint32_t>(platform.memory_size() / 2 / page_size)),
      buddy_(total_frames_) {}

DmaMemory FrameAllocator::allocate_dma(std::uint64_t bytes) {
  const std::uint64_t pages = std::max<std::uint64_t>(1, ceil_div(bytes, page_size));
  const auto first = buddy_.allocate(order_for(pages));
  if (!first) return {};

  return {*this, {{*first * page_size}, pages * page_size}};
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
    if (!block) return std::nullopt;
    stock_frames(*block);
  }
  const BusAddress frame = spare_frames_.back();
  spare_frames_.pop_back();
  holds(frame) = mapped_hold;
  ++process_frames_;
  return frame;
}

std::optional<BusAddress> FrameAllocator::map_huge_frame() {
  const auto first = open_block(true);
  if (!first) return std::nullopt;
  block_of(*first).holds.fill(mapped_hold);
  block_of(*first).frames_held = pages_per_huge_page;
  process_frames_ += pages_per_huge_page;
  return first;
}

void FrameAllocator::unmap(BusAddress frame) {
  holds(frame) -= mapped_hold;
  if (holds(frame) == 0) free_frame(frame);
}

bool FrameAllocator::pin(BusAddress frame) { return (holds(frame) += pin_hold) < 2 * pin_hold; }

bool FrameAllocator::unpin(BusAddress frame) {
  const std::uint32_t left = holds(frame) -= pin_hold;
  if (left == 0) free_frame(frame);
  return left < pin_hold;
}

void FrameAllocator::free_frame(BusAddress frame) {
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

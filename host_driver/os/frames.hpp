#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "base/random.hpp"
#include "host_driver/core/buddy.hpp"
#include "host_driver/os/dma_mapper.hpp"

namespace hcasim {

inline constexpr std::uint32_t pages_per_huge_page = 512;
inline constexpr std::uint64_t huge_page_size = pages_per_huge_page * page_size;

class FrameAllocator;

struct ReturnDmaMemory {
  Extent extent;
  void operator()(FrameAllocator* frames) const;
};

/// Zeroed, physically contiguous kernel memory, aligned to its size rounded up to a power of two.
class DmaMemory {
 public:
  DmaMemory() = default;

  explicit operator bool() const { return owner_ != nullptr; }
  Extent extent() const { return owner_.get_deleter().extent; }
  BusAddress address() const { return extent().address; }

 private:
  friend class FrameAllocator;
  DmaMemory(FrameAllocator& frames, Extent extent) : owner_(&frames, {extent}) {}

  std::unique_ptr<FrameAllocator, ReturnDmaMemory> owner_;
};

/// One node's physical memory, for the driver and for every process. It keeps to MemoryMap::allocatable.
class FrameAllocator {
 public:
  FrameAllocator(Platform& platform, DmaMapper& dma, double fragmentation);

  /// Whole pages, mapped for DMA. Empty if there is no room.
  DmaMemory allocate_dma(std::uint64_t bytes);

  /// A zeroed frame that counts as mapped. It is freed once it is neither mapped nor pinned.
  std::optional<BusAddress> map_frame();
  /// The first of `pages_per_huge_page` such frames in a row.
  std::optional<BusAddress> map_huge_frame();
  /// One more process maps it.
  void share(BusAddress frame) { ++holds(frame).maps; }
  void unmap(BusAddress frame);
  /// These return whether the frame went from no pins to one, or back.
  bool pin(BusAddress frame);
  bool unpin(BusAddress frame);
  bool is_huge(BusAddress frame) const { return block_of(frame).huge; }
  bool is_shared(BusAddress frame) const { return holds(frame).maps > 1; }
  bool is_pinned(BusAddress frame) const { return holds(frame).pins > 0; }

  std::uint64_t total_frames() const { return total_frames_; }
  /// Frames that processes map or pin.
  std::uint64_t process_frames() const { return process_frames_; }

 private:
  friend struct ReturnDmaMemory;

  struct Holds {
    std::uint32_t maps = 0;
    std::uint32_t pins = 0;
  };
  /// Processes get their frames from blocks the size of a huge page.
  struct Block {
    std::array<Holds, pages_per_huge_page> holds{};
    std::uint32_t frames_held = 0;
    bool huge = false;
  };

  std::optional<BusAddress> open_block(bool huge);
  void stock_frames(BusAddress block);
  void free_if_unused(BusAddress frame);
  Block& block_of(BusAddress frame) const { return *blocks_[frame.value / huge_page_size]; }
  Holds& holds(BusAddress frame) const {
    return block_of(frame).holds[frame.page_number() % pages_per_huge_page];
  }

  Platform& platform_;
  DmaMapper& dma_;
  double fragmentation_;
  Random random_{0, "physical frames"};
  std::uint32_t total_frames_;
  Buddy buddy_;
  std::vector<std::unique_ptr<Block>> blocks_;
  std::vector<BusAddress> spare_frames_;  ///< The last is used first.
  std::uint64_t process_frames_ = 0;
};

}  // namespace hcasim

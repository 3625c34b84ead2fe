#pragma once

#include <cstdint>

#include "base/memory_types.hpp"

namespace hcasim {

/// How a node's physical memory is divided. Its size is a power of two.
class MemoryMap {
 public:
  explicit MemoryMap(std::uint64_t size) : size_(size) {}

  Extent all() const { return {{}, size_}; }
  /// Where the frame allocator finds memory for the driver and for processes.
  Extent allocatable() const { return {{}, size_ / 2}; }
  /// The page cache and other buffers of kernel I/O, which nothing allocates: their users choose the frames.
  Extent kernel_buffers() const { return {{size_ / 2}, size_ / 2}; }

 private:
  std::uint64_t size_;
};

}  // namespace hcasim

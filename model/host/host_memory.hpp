#pragma once

#include <functional>

#include "model/kernel.hpp"
#include "model/sparse_memory.hpp"

namespace hcasim {

/// A node's RAM. A DMA write lands at its own time; a read sees what has landed by now.
class HostMemory {
 public:
  SparseMemory bytes;
  /// Told of each DMA write and of when it lands.
  std::function<void(Extent, Time)> on_dma_write;

  explicit HostMemory(std::uint64_t size) : bytes(size) {}

  /// These return false outside the memory.
  bool dma_read(BusAddress address, Bytes into) {
    if (!bytes.contains(address.value, into.size())) return false;
    bytes.read(sim_now(), address.value, into);
    return true;
  }
  bool dma_write(BusAddress address, ConstBytes data, Time due) {
    if (!bytes.contains(address.value, data.size())) return false;
    if (due == sim_now()) {
      bytes.write(due, address.value, data);
    } else {
      bytes.write_at(sim_now(), due, address.value, data);
    }
    if (on_dma_write) on_dma_write({address, data.size()}, due);
    return true;
  }
};

}  // namespace hcasim

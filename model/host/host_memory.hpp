#pragma once

#include <tlm_utils/passthrough_target_socket.h>

#include <functional>

#include "model/fabric/dma_extension.hpp"
#include "model/kernel.hpp"
#include "model/sparse_memory.hpp"

namespace hcasim {

/// A node's RAM. A DMA write lands after its annotated delay; a read sees what has landed by now.
class HostMemory : public sc_core::sc_module {
 public:
  tlm_utils::passthrough_target_socket<HostMemory> dma{"dma"};
  SparseMemory bytes;
  /// Told of each DMA write and of when it lands.
  std::function<void(Extent, Time)> on_dma_write;

  HostMemory(const sc_core::sc_module_name& name, std::uint64_t size);

 private:
  void serve(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay);
  void write(std::uint64_t address, ConstBytes data, Time due);
};

}  // namespace hcasim

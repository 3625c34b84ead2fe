#pragma once

#include <cstdint>

#include "base/params/reader.hpp"

namespace hcasim {

struct HostParams {
  std::uint32_t cores = 0;
  std::uint64_t memory = 0;
  Rate memory_rate;
  Time context_switch;
  Time interrupt_latency;
  Time interrupt;
  Time mmio_write;
};

inline HostParams read_host_params(ParamReader& p) {
  return {
      .cores = p.count32("host.cores", "CPU cores of each node", {1, 256}),
      .memory = p.size("host.memory", "Memory of each node", {256 * mib, 1024 * gib, true}),
      .memory_rate =
          p.rate("host.memory_rate",
                 "What the memory bus sustains; a copied byte crosses it twice, and one of DMA once"),
      .context_switch = p.time("host.context_switch", "CPU time to run a thread that has slept"),
      .interrupt_latency = p.time("host.interrupt_latency", "From the adapter's interrupt line to the CPU"),
      .interrupt = p.time("host.interrupt", "CPU time of each interrupt, apart from what its handler does"),
      .mmio_write = p.time("host.mmio_write", "CPU time of each posted write"),
  };
}

}  // namespace hcasim

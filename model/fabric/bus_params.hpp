#pragma once

#include <cstdint>

#include "base/memory_types.hpp"
#include "model/cache/cache_params.hpp"

namespace hcasim {

enum class BusKind : std::uint8_t { pcix, pcie };

struct BusParams {
  BusKind kind = BusKind::pcix;
  Rate rate;
  std::uint32_t packet_overhead = 0;
  std::uint32_t max_payload = 0;
  std::uint32_t max_read_request = 0;
  std::uint32_t completion_size = 0;
  std::uint32_t outstanding_reads = 0;
  Time read_latency;
  Time write_latency;
  Time line_time;
  Time transfer_overhead;
  IommuMode iommu = IommuMode::off;
  CacheParams iotlb;
};

BusParams read_bus_params(ParamReader& p);

}  // namespace hcasim

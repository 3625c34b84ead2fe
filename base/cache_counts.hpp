#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "base/counters.hpp"
#include "base/units.hpp"

namespace hcasim {

/// The caches of a node. `cache_specs` names each, in this order.
enum class CacheId : std::uint8_t { mpt, mtt, qp, iotlb, count_ };
/// Why a line was not there. `miss_cause_specs` explains each, in this order.
enum class MissCause : std::uint8_t { cold, capacity, conflict, wiped, revoked, count_ };
/// What a lookup was made for: data, or a WQE, CQE or EQE.
enum class Traffic : std::uint8_t { payload, ring };

std::span<const MetricSpec> cache_specs();
std::span<const MetricSpec> miss_cause_specs();

/// What one cache has counted.
struct CacheCounts {
  std::uint64_t hits = 0;
  std::uint64_t payload_misses = 0;
  std::uint64_t ring_misses = 0;
  std::array<std::uint64_t, count_of<MissCause>> causes{};
  Time miss_time;
  /// If curves are asked for, element n is the misses of a fully associative LRU cache of 2^n lines.
  std::vector<std::uint64_t> misses_by_size;
  std::uint32_t entries = 0;  ///< That the cache holds.
  std::uint32_t line_entries = 1;
};

}  // namespace hcasim

#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace hcasim {

/// Things that a node counts. `counter_specs` names and explains each, in this order.
enum class Counter : std::uint8_t {
  binds,
  chunks,
  requests,
  inline_requests,
  mpt_hits,
  mpt_misses,
  mtt_hits,
  mtt_misses,
  interrupts,
  context_switches,
  system_calls,
  doorbells,
  wqes,
  table_writes,
  fence_stalls,
  dma_flushes,
  cache_wipes,
  rnr_retries,
  protection_faults,
  fast_registers,
  invalidates,
  registrations,
  fmr_maps,
  pool_hits,
  pool_flushes,
  pool_eagain,
  resource_waits,
  fallbacks,
  copied_bytes,
  pinned_pages,
  pin_cache_hits,
  pin_cache_misses,
  pin_cache_evictions,
  pin_cache_invalidations,
  page_faults,
  odp_faults,
  odp_invalidations,
  cache_growths,
  iommu_faults,
  iotlb_invalidations,
  count_,
};

/// Things that a node holds, whose level goes up and down.
enum class Gauge : std::uint8_t {
  pinned_bytes,
  mtt_entries,
  reserved_address_bytes,
  exposed_bytes,
  pool_free,
  pool_dirty,
  mpt_cache_lines,
  mtt_cache_lines,
  count_,
};

/// The stages of an I/O, which add up to its latency.
enum class Phase : std::uint8_t {
  queue,
  client,
  registration,
  request,
  server,
  transfer,
  reply,
  deregistration,
  count_
};

/// The stages of a firmware command, which add up to the time that its caller sees.
enum class CommandPhase : std::uint8_t { post, queue, execute, flush, interrupt, wake, count_ };

template <typename Enum>
inline constexpr std::size_t count_of = static_cast<std::size_t>(Enum::count_);

struct MetricSpec {
  std::string_view name;
  std::string_view unit;
  std::string_view meaning;
};

std::span<const MetricSpec> counter_specs();
std::span<const MetricSpec> gauge_specs();
std::span<const MetricSpec> phase_specs();
std::span<const MetricSpec> command_phase_specs();

}  // namespace hcasim

#include "base/counters.hpp"

#include <array>

namespace hcasim {

std::span<const MetricSpec> counter_specs() {
  static constexpr auto specs = std::to_array<MetricSpec>({
      {"binds", "count", "Window binds that the adapter executed, unbinds included"},
      {"chunks", "count", "Chunks named in requests; the server needs an RDMA for each"},
      {"requests", "count", "Requests sent, after large or fragmented I/Os were split"},
      {"inline_requests", "count", "Requests whose data was copied and sent with the message"},
      {"mpt_hits", "count", "Key lookups that the MPT cache answered"},
      {"mpt_misses", "count", "Key lookups that missed the MPT cache"},
      {"mtt_hits", "count", "Page lookups that the MTT cache answered"},
      {"mtt_misses", "count", "Page lookups that missed the MTT cache"},
      {"interrupts", "count", "Interrupts taken"},
      {"context_switches", "count", "Times that a sleeping thread was given a core"},
      {"system_calls", "count", "Entries into the kernel from user space"},
      {"doorbells", "count", "Doorbell writes that reached the adapter"},
      {"wqes", "count", "Send WQEs that the adapter fetched"},
      {"table_writes", "count", "Direct writes by the CPU to the MPT and MTT"},
      {"fence_stalls", "count", "WQEs that a fence held back"},
      {"dma_flushes", "count", "Times that DMA was drained to revoke a key"},
      {"cache_wipes", "count", "Times that both TPT caches were emptied"},
      {"rnr_retries", "count", "Messages sent again because the receiver was not ready"},
      {"protection_faults", "count", "Accesses that the TPT refused"},
      {"fast_registers", "count", "Fast-register WQEs executed"},
      {"invalidates", "count", "Keys invalidated by a WQE or by the peer"},
      {"registrations", "count", "Regions registered by command"},
      {"fmr_maps", "count", "FMR maps written to the tables"},
      {"pool_hits", "count", "FMR pool maps that its cache answered"},
      {"pool_flushes", "count", "FMR pool flushes that unmapped something"},
      {"pool_eagain", "count", "FMR pool maps refused for want of a free FMR"},
      {"resource_waits", "count", "Waits for an FMR, window, bounce buffer, table space or queue entry"},
      {"fallbacks", "count", "Requests that could not use the mode, and fell back to another method"},
      {"copied_bytes", "bytes", "Payload that the CPU copied"},
      {"pinned_pages", "count", "Pages pinned; a page counts each time that it is pinned"},
      {"pin_cache_hits", "count", "Buffers that a cached registration covered"},
      {"pin_cache_misses", "count", "Buffers that needed a new registration"},
      {"pin_cache_evictions", "count", "Registrations dropped to make room"},
      {"pin_cache_invalidations", "count", "Registrations dropped or repaired because their pages changed"},
      {"page_faults", "count", "Pages that the kernel gave a process on first touch"},
      {"odp_faults", "count", "Page faults that the adapter raised"},
      {"odp_invalidations", "count", "Times that on-demand pages were taken back from the adapter"},
      {"cache_growths", "count", "Cached registrations made again, larger, because a buffer overlapped them"},
      {"iommu_faults", "count", "DMAs that the IOMMU refused"},
      {"iotlb_invalidations", "count",
       "Times that the CPU waited for the IOTLB to drop some entries, or all"},
  });
  static_assert(specs.size() == count_of<Counter>);
  return specs;
}

std::span<const MetricSpec> gauge_specs() {
  static constexpr auto specs = std::to_array<MetricSpec>({
      {"pinned_bytes", "bytes", "Memory that registrations keep from being paged or freed"},
      {"mtt_entries", "count", "MTT entries allocated"},
      {"reserved_address_bytes", "bytes", "Unmapped addresses that the kernel may not hand out again"},
      {"exposed_bytes", "bytes", "Memory that keys not yet revoked let the peer reach"},
      {"pool_free", "count", "FMRs on the pool's free list"},
      {"pool_dirty", "count", "FMRs on the pool's dirty list"},
      {"mpt_cache_lines", "count", "Valid lines in the MPT cache"},
      {"mtt_cache_lines", "count", "Valid lines in the MTT cache"},
  });
  static_assert(specs.size() == count_of<Gauge>);
  return specs;
}

std::span<const MetricSpec> phase_specs() {
  static constexpr auto specs = std::to_array<MetricSpec>({
      {"queue", "us", "Waiting for a request slot and a core; between ranks, also for the other rank"},
      {"client", "us", "Running the client's own software"},
      {"register", "us", "Making the buffer reachable for the peer, or copying out of it"},
      {"request", "us",
       "From posting the request until it reaches the server; binds queued ahead of it count here"},
      {"server", "us", "Waiting for a server thread, its software and its own registration"},
      {"transfer", "us", "The server's RDMA; for a read, up to the arrival of the reply behind it"},
      {"reply", "us", "From the end of the transfer until the client's thread runs with the reply"},
      {"deregister", "us", "Ending the peer's access to the buffer, or copying into it"},
  });
  static_assert(specs.size() == count_of<Phase>);
  return specs;
}

std::span<const MetricSpec> command_phase_specs() {
  static constexpr auto specs = std::to_array<MetricSpec>({
      {"post", "us", "From the call until the adapter accepts the command"},
      {"queue", "us", "Waiting for a firmware processor"},
      {"execute", "us", "Firmware at work, mailbox transfers included"},
      {"flush", "us", "Draining DMA and cleaning the caches"},
      {"interrupt", "us", "Writing the EQE, the interrupt and its handler; or the last poll"},
      {"wake", "us", "From the end of the interrupt handler until the caller runs again"},
  });
  static_assert(specs.size() == count_of<CommandPhase>);
  return specs;
}

}  // namespace hcasim

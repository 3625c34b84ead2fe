#include "host_driver/params.hpp"

#include "base/params/reader.hpp"

namespace hcasim {
namespace {

DriverCosts read_costs(ParamReader& p) {
  return {
      .system_call = p.time("host.syscall", "Entering and leaving the kernel"),
      .dma_map = p.time("host.dma_map", "Time to map one piece of a buffer for DMA, and also to unmap it"),
      .copy_rate =
          p.rate("host.copy_rate", "Rate at which a core copies payload while nothing else uses memory"),
      .command = p.time("driver.command", "The driver's code around one firmware command"),
      .page_list = p.time("driver.page_list", "Putting one page on a page list"),
      .table_store = p.time("driver.table_store", "One store by the CPU to a table in ICM"),
      .fmr_map = p.time("driver.fmr_map", "The checks and locking of one FMR map"),
      .pool_call = p.time("driver.pool_call", "Time to take an FMR from the pool, and also to give it back"),
      .post_send = p.time("driver.post_send", "Building one send WQE, without its doorbell"),
      .post_receive = p.time("driver.post_receive", "Building one receive WQE, without its doorbell"),
      .poll = p.time("driver.poll", "Taking one entry from a completion or event queue"),
  };
}

DriverBugs read_bugs(ParamReader& p) {
  return {
      .fmr_key_reset = p.flag("bug.fmr_key_reset", "Unmap resets an FMR's key, so the same keys recur"),
      .page_shift = p.flag("bug.page_shift", "reg_phys_mr picks its page size without regard to the iova"),
      .flush_skips_used =
          p.flag("bug.flush_skips_used", "An explicit pool flush leaves used FMRs on the free list mapped"),
      .background_flush_takes_used = p.flag("bug.background_flush_takes_used",
                                            "A watermark flush also takes used FMRs from the free list"),
      .skip_sync_tpt = p.flag("bug.skip_sync_tpt", "FMR unmap returns without SYNC_TPT"),
  };
}

OsParams read_os(ParamReader& p) {
  return {
      .map_call =
          p.time("os.map_call", "The kernel's work for mmap, munmap, mremap, brk or madvise, pages aside"),
      .page_fault = p.time("os.page_fault", "Giving a process one zeroed or copied 4 KiB page"),
      .huge_fault = p.time("os.huge_fault", "Giving a process one zeroed 2 MiB page"),
      .free_page = p.time("os.free_page", "Taking one page out of a process, or sharing it with a child"),
      .pin_page = p.time("os.pin_page", "Pinning one page that is present, and mapping it for DMA"),
      .unpin_page = p.time("os.unpin_page", "Unpinning one page"),
      .lock_limit =
          p.size("os.lock_limit", "Most memory that one process may pin; 0 for no limit", {0, 1024 * gib}),
      .huge_pages = p.flag("os.huge_pages", "Back each aligned 2 MiB of a mapping with one huge page"),
      .fragmentation =
          p.fraction("os.fragmentation",
                     "Chance that a process's next page does not follow the last one in physical memory"),
      .fork = p.choice<ForkPolicy>(
          "os.fork",
          "What fork does with pinned pages: shares them, keeps them from the child, or copies them",
          {"copy_on_write", "dont_fork", "copy_pinned"}),
      .register_call =
          p.time("os.register_call", "The kernel's work for reg_mr, apart from its pages and commands"),
  };
}

IommuCosts read_iommu_costs(ParamReader& p) {
  return {
      .map = p.time("iommu.map", "Giving a buffer an I/O address, and mapping its first page"),
      .unmap = p.time("iommu.unmap", "Unmapping a buffer's first page, and freeing its I/O address"),
      .per_page =
          p.time("iommu.per_page", "Time to map each page after a buffer's first, and also to unmap it"),
      .invalidate = p.time("iommu.invalidate", "Waiting for the IOTLB to drop entries, one core at a time"),
      .defer = p.time("iommu.defer", "Putting an unmapped buffer on the list for the next wipe"),
      .batch = p.count32("iommu.batch", "Deferred unmaps after which the IOTLB is wiped", {1, 1U << 20}),
      .timeout =
          p.as(ParamKind::choice)
              .time("iommu.timeout", "Longest time that a deferred unmap waits for the IOTLB to be wiped"),
  };
}

}  // namespace

DriverParams read_driver_params(ParamReader& p) {
  return {
      .mpt_entries =
          p.count32("tpt.mpt_entries", "Entries of the MPT: one for each region, FMR, window and ring",
                    {32, 1U << 23, true}),
      .mtt_segments =
          p.count32("tpt.mtt_segments", "Segments of the MTT, eight pages each", {32, 1U << 24, true}),
      .max_remaps = p.count32("fmr.max_remaps",
                              "Maps of an FMR between unmaps; the device's own limit caps it", {1, 1U << 27}),
      .mtt_path = p.choice<MttPath>("driver.mtt_writes",
                                    "How a region's MTT entries are written: by WRITE_MTT or by the CPU",
                                    {"command", "direct"}),
      .poll_commands = p.flag("driver.poll_commands",
                              "Spin on each firmware command instead of sleeping until its interrupt"),
      .merge_user_pages = p.flag("driver.merge_user_pages",
                                 "reg_mr uses the largest MTT page size that the pinned memory allows"),
      .mtu = p.size32("link.mtu", "Path MTU of a connection", {256, 4096, true}),
      .rdma_reads =
          p.count32("driver.rdma_reads", "RDMA reads that a connection may have outstanding", {1, 128, true}),
      .rnr_timer = static_cast<std::uint8_t>(p.as(ParamKind::choice)
                                                 .count("driver.rnr_timer",
                                                        "InfiniBand's code for the pause after a not-ready "
                                                        "NAK: 1 is 10 us, 8 is 160 us, 12 is 640 us",
                                                        {1, 31})),
      .costs = read_costs(p),
      .bugs = read_bugs(p),
      .os = read_os(p),
      .iommu = read_iommu_costs(p),
      .largest_user_page =
          p.size("driver.largest_user_page", "The largest MTT page size that driver.merge_user_pages uses",
                 {4 * kib, 2 * gib, true}),
      .host_speed = p.as(ParamKind::rate)
                        .number("host.speed",
                                "How many times faster than a Xeon of 2004 the host runs the protocol's and "
                                "the server's software",
                                0.01, 1000),
  };
}

}  // namespace hcasim

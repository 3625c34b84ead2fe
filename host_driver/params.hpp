#pragma once

#include <cstdint>

#include "base/units.hpp"

namespace hcasim {

class ParamReader;

/// How MTT entries get into the table: by WRITE_MTT, or by the CPU's own stores.
enum class MttPath : std::uint8_t { command, direct };

/// CPU time of the driver's own code. Bus writes, interrupts and context switches are the platform's.
struct DriverCosts {
  Time system_call;
  Time dma_map;
  Rate copy_rate;
  Time command;
  Time page_list;
  Time table_store;
  Time fmr_map;
  Time pool_call;
  Time post_send;
  Time post_receive;
  Time poll;
};

/// Faults that released drivers had, and one that tests the audit.
struct DriverBugs {
  bool fmr_key_reset = false;
  bool page_shift = false;
  bool flush_skips_used = false;
  bool background_flush_takes_used = false;
  bool skip_sync_tpt = false;
};

/// What fork does with the pages that are pinned.
enum class ForkPolicy : std::uint8_t {
  copy_on_write,  ///< They are shared like any other, so the parent's next store leaves the pinned frame.
  dont_fork,      ///< The child does not get them. Each pin and unpin costs a madvise call.
  copy_pinned,    ///< The child gets copies at once.
};

struct OsParams {
  Time map_call;
  Time page_fault;
  Time huge_fault;
  Time free_page;
  Time pin_page;
  Time unpin_page;
  std::uint64_t lock_limit = 0;
  bool huge_pages = false;
  double fragmentation = 0;
  ForkPolicy fork = ForkPolicy::copy_on_write;
  Time register_call;
};

/// CPU time of the kernel's calls to an IOMMU, and when it wipes the IOTLB if invalidation is deferred.
struct IommuCosts {
  Time map;
  Time unmap;
  Time per_page;
  Time invalidate;
  Time defer;
  std::uint32_t batch = 0;
  Time timeout;
};

struct DriverParams {
  std::uint32_t mpt_entries = 0;
  std::uint32_t mtt_segments = 0;
  std::uint32_t max_remaps = 0;
  MttPath mtt_path = MttPath::command;
  bool poll_commands = false;
  bool merge_user_pages = false;
  std::uint32_t mtu = 0;
  std::uint32_t rdma_reads = 0;
  std::uint8_t rnr_timer = 0;
  DriverCosts costs;
  DriverBugs bugs;
  OsParams os;
  IommuCosts iommu;
  std::uint64_t largest_user_page = 0;
  double host_speed = 1;
};

DriverParams read_driver_params(ParamReader& p);

}  // namespace hcasim

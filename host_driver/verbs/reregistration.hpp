#pragma once

#include "host_driver/verbs/region.hpp"

namespace hcasim {

/// As `reg_mr`, but the new region takes the MPT entry and the key of `old`, which is then no longer
/// registered. If the pages cannot be had, or a window is bound (EBUSY), `old` stays as it was.
Result<MemoryRegion> rereg_mr(MemoryRegion& old, ProtectionDomain& pd, VirtualAddress address,
                              std::uint64_t length, Access rights);

}  // namespace hcasim

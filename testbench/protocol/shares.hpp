#pragma once

#include "base/probe.hpp"
#include "host_driver/modes/mode.hpp"

namespace hcasim {

/// Tells the audit which pages each chunk of an exposure is meant to reach. `buffer` is the memory behind it.
inline void report_shares(const Probe& probe, IoId io, const Exposure& exposure,
                          std::span<const Extent> buffer, std::vector<Extent>& scratch) {
  const std::span<const Extent> meant = exposure.staging.empty() ? buffer : exposure.staging;
  if (exposure.chunks.size() == 1) return probe.share(io, exposure.chunks.front().key, meant);

  auto extent = meant.begin();
  std::uint64_t used = 0;
  scratch.clear();
  for (auto chunk = exposure.chunks.begin(); chunk != exposure.chunks.end(); ++chunk) {
    for (std::uint64_t rest = chunk->length; rest > 0 && extent != meant.end();) {
      const std::uint64_t taken = std::min(rest, extent->length - used);
      scratch.push_back({extent->address + used, taken});
      rest -= taken;
      used += taken;
      if (used == extent->length) {
        ++extent;
        used = 0;
      }
    }
    if (chunk + 1 != exposure.chunks.end() && (chunk + 1)->key == chunk->key) continue;
    probe.share(io, chunk->key, scratch);
    scratch.clear();
  }
}

}  // namespace hcasim

#pragma once

#include <optional>

#include "base/probe_listener.hpp"
#include "model/adapter/adapter_params.hpp"
#include "model/adapter/translation/host_access.hpp"

namespace hcasim {

struct AdapterCore;
struct HardwareQp;

/// A key is being revoked, or all keys are.
struct Flush {
  std::optional<MptIndex> index;  ///< Whose cache lines go; none for all.
  FlushScope scope = FlushScope::adapter;
  HardwareQp* qp = nullptr;
  Time hold;  ///< How long whatever asked for the flush waits after the drain.

  /// How long all DMA stands still.
  Time stall() const { return scope == FlushScope::adapter ? hold : Time{}; }

  bool revokes(const Transfer& transfer, const HostAccess& host) const {
    return !index || host.uses(transfer, *index);
  }
  bool drains(const Transfer& transfer, const HardwareQp* owner, const HostAccess& host) const {
    return scope == FlushScope::adapter || (scope == FlushScope::qp && owner == qp) ||
           revokes(transfer, host);
  }
};

/// Why nothing gets through after a revocation: DMA drains to a packet boundary, the caches are cleaned, and
/// the rest of every burst in flight is checked again.
class DmaFlush {
 public:
  explicit DmaFlush(AdapterCore& core);

  /// When the packets now moving within the scope will have finished.
  Time drained_at(const Flush& flush) const;
  /// To be called at that time. Returns when DMA goes on.
  Time apply(const Flush& flush);

 private:
  AdapterCore& core_;
  TrackId track_;
};

}  // namespace hcasim

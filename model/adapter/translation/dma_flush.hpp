#pragma once

#include <optional>
#include <vector>

#include "base/probe_listener.hpp"
#include "model/adapter/adapter_params.hpp"
#include "model/adapter/translation/host_access.hpp"

namespace hcasim {

/// A key is being revoked, or all keys are.
struct Flush {
  std::optional<MptIndex> index;  ///< Whose cache lines go; none for all.
  FlushScope scope = FlushScope::adapter;
  Qpn qp{};   ///< Whose DMA it waits for, if that is its scope.
  Time hold;  ///< How long whatever asked for the flush waits after the drain.

  /// How long all DMA stands still.
  Time stall() const { return scope == FlushScope::adapter ? hold : Time{}; }

  bool revokes(const Transfer& transfer, const HostAccess& host) const {
    return !index || host.uses(transfer, *index);
  }
  bool drains(const Transfer& transfer, Qpn owner, const HostAccess& host) const {
    return scope == FlushScope::adapter || (scope == FlushScope::qp && owner == qp) ||
           revokes(transfer, host);
  }
};

/// How long a flush holds up one direction: for its stall, and while bursts are translated again. An engine
/// of its own does that for one burst after another, and shared engines side by side.
class FlushDelay {
 public:
  FlushDelay(const Flush& flush, UnitPool& shared_engines)
      : stall_(flush.stall()), engines_(shared_engines) {}

  void add_translation(Time duration) {
    engines_.book(sim_now(), duration);
    translating_ = engines_.empty() ? translating_ + duration : std::max(translating_, duration);
  }
  Time total() const { return stall_ + translating_; }

 private:
  Time stall_;
  Time translating_;
  UnitPool& engines_;
};

/// A block that moves payload, and so takes part in flushes.
class DmaEngine {
 public:
  virtual ~DmaEngine() = default;

  /// It holds no burst that has been translated and has not ended.
  virtual bool is_idle() const = 0;
  /// When its packets now moving within the flush's scope will have finished.
  virtual Time drained_at(const Flush& flush) const = 0;
  /// Translates the rest of its bursts in flight again, and stands still for the flush's stall.
  virtual void recheck(const Flush& flush) = 0;
};

/// Why nothing gets through after a revocation: DMA drains to a packet boundary, the caches are cleaned, and
/// the rest of every burst in flight is checked again.
class DmaFlush {
 public:
  DmaFlush(const TptParams& params, Tpt& tpt, Probe& probe);

  /// Engines check their bursts again in the order in which they were added.
  void add(DmaEngine& engine) { engines_.push_back(&engine); }
  /// When the packets now moving within the scope will have finished.
  Time drained_at(const Flush& flush) const;
  /// To be called at that time. Returns when DMA goes on.
  Time apply(const Flush& flush);

 private:
  const TptParams& params_;
  Tpt& tpt_;
  Probe& probe_;
  std::vector<DmaEngine*> engines_;
  TrackId track_;
};

}  // namespace hcasim

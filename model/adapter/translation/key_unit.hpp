#pragma once

#include <string_view>

#include "model/adapter/queues/fetched_wqe.hpp"
#include "model/adapter/translation/dma_flush.hpp"

namespace hcasim {

/// Carries out binds, fast-registers and invalidates, one at a time for all QPs.
class KeyUnit {
 public:
  explicit KeyUnit(AdapterCore& core) : core_(core) {}

  static std::string_view name_of(const FetchedWqe& wqe);
  /// Returns when the unit will have worked on the WQE.
  Time book(const FetchedWqe& wqe, Time ready);
  Flush flush_for(HardwareQp& qp, const FetchedWqe& wqe) const;
  /// Changes the tables and flushes, or sets the WQE's syndrome. Returns when the WQE is done.
  Time carry_out(HardwareQp& qp, FetchedWqe& wqe);

  /// For a send that invalidates a key. Moves `time` to when that is done.
  bool invalidate_for_peer(HardwareQp& qp, Key key, Time& time);

  Time busy() const { return unit_.busy(sim_now()); }

 private:
  bool fast_register_from_host(Pd pd, const FastRegisterSegment& request);

  AdapterCore& core_;
  SerialUnit unit_;
};

}  // namespace hcasim

#pragma once

#include <string_view>

#include "firmware_cmds/abi/contexts.hpp"
#include "model/adapter/queues/fetched_wqe.hpp"
#include "model/adapter/translation/dma_flush.hpp"

namespace hcasim {

/// Carries out binds, fast-registers and invalidates, one at a time for all QPs.
class KeyUnit {
 public:
  KeyUnit(const AdapterParams& params, TableStore& tables, const Tpt& tpt, DmaPort& dma, DmaFlush& flush,
          Probe& probe)
      : costs_(params.keys),
        chip_(params.card.traits),
        tables_(tables),
        tpt_(tpt),
        dma_(dma),
        flush_(flush),
        probe_(probe) {}

  static std::string_view name_of(const FetchedWqe& wqe);
  /// Returns when the unit will have worked on the WQE.
  Time book(const FetchedWqe& wqe, Time ready);
  /// When the DMA that the WQE must wait for will have reached a packet boundary.
  Time drained_at(const QpContext& qp, const FetchedWqe& wqe) const {
    return flush_.drained_at(flush_for(qp, wqe));
  }
  /// Changes the tables and flushes, or sets the WQE's syndrome. Returns when the WQE is done.
  Time carry_out(const QpContext& qp, FetchedWqe& wqe);

  /// For a send or an RDMA read that invalidates a key. Moves `time` to when that is done.
  bool invalidate_for_peer(Pd pd, Key key, Time& time);

  Time busy() const { return unit_.busy(sim_now()); }

 private:
  Flush flush_for(const QpContext& qp, const FetchedWqe& wqe) const;
  bool fast_register_from_host(TimedTables& tables, Pd pd, const FetchedWqe& wqe);

  const KeyOperationParams& costs_;
  ChipTraits chip_;
  TableStore& tables_;
  const Tpt& tpt_;
  DmaPort& dma_;
  DmaFlush& flush_;
  Probe& probe_;
  SerialUnit unit_;
};

}  // namespace hcasim

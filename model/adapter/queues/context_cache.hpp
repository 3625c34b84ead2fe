#pragma once

#include "base/probe.hpp"
#include "firmware_cmds/queue_number.hpp"
#include "model/adapter/translation/table_store.hpp"
#include "model/cache/tag_cache.hpp"

namespace hcasim {

/// The QP and CQ contexts that are on chip. The rest are in DDR or ICM. Only the time of that is modelled:
/// unlike a TPT entry a context is never written behind the cache's back, so no copy can go stale.
class ContextCache {
 public:
  ContextCache(const AdapterParams& params, TableStore& tables, Probe& probe);

  /// Both return when the context is on chip. Hardware looks a QP's up for each packet.
  Time use(Qpn qpn, std::uint32_t packets, Time ready) {
    return use(tag_of(qpn), packets, Traffic::payload, ready);
  }
  Time use(Cqn cqn, Time ready) { return use(tag_of(cqn), 1, Traffic::ring, ready); }
  /// Firmware has written a new context there.
  void forget(Qpn qpn) { tags_.clean(tag_of(qpn).owner); }
  void forget(Cqn cqn) { tags_.clean(tag_of(cqn).owner); }

 private:
  /// QPs and CQs take turns among the cache's addresses, counted from the first that software may use.
  CacheTag tag_of(Qpn qpn) const {
    return tag_at(2 * (queue_index(raw(qpn), tables_.layout.log_qps) - first_qpn_));
  }
  CacheTag tag_of(Cqn cqn) const { return tag_at(2 * (raw(cqn) - first_cqn_) + 1); }
  static CacheTag tag_at(std::uint32_t address) { return {address, address}; }

  Time use(const CacheTag& tag, std::uint32_t lookups, Traffic traffic, Time ready) {
    if (tags_.find(tag) == TagCache::no_line) ready = fetch(tag, traffic, ready);
    tags_.statistics().count_lookups(lookups);
    return ready;
  }
  Time fetch(const CacheTag& tag, Traffic traffic, Time begin);

  Time miss_;
  std::uint32_t first_qpn_;
  std::uint32_t first_cqn_;
  TableStore& tables_;
  Probe& probe_;
  TrackId track_;
  TagCache tags_;
};

}  // namespace hcasim

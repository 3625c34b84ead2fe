#include "model/adapter/queues/context_cache.hpp"

#include "firmware_cmds/abi/contexts.hpp"

namespace hcasim {

ContextCache::ContextCache(const AdapterParams& params, TableStore& tables, Probe& probe)
    : miss_(params.context_cache.miss),
      first_qpn_(1U << params.card.limits.log_reserved_qps),
      first_cqn_(1U << params.card.limits.log_reserved_cqs),
      tables_(tables),
      probe_(probe),
      track_(probe.track("TPT")),
      tags_(params.context_cache, Random(params.seed, "context cache"), probe.cache(CacheId::qp)) {}

// Every context in the cache has changed since it was fetched, so one that is evicted is written back.
Time ContextCache::fetch(const CacheTag& tag, Traffic traffic, Time begin) {
  const std::uint32_t size = traffic == Traffic::payload ? QpContext::size : CqContext::size;
  const Time served = tags_.miss_starts(begin);
  const Time end = tables_.book_read(size, served + miss_);
  tags_.hold_miss_slot(sim_now(), end - served);
  tags_.statistics().note_miss(tag, traffic, end - begin);
  const std::uint64_t lines_before = tags_.valid_lines();
  tags_.fill(tag);
  if (tags_.valid_lines() == lines_before) tables_.book_write(size, served + miss_);
  probe_.span(track_, "context miss", begin, end);
  return end;
}

}  // namespace hcasim

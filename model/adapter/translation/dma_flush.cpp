#include "model/adapter/translation/dma_flush.hpp"

#include "model/adapter/core.hpp"

namespace hcasim {

DmaFlush::DmaFlush(AdapterCore& core) : core_(core), track_(core.probe.track("TPT")) {}

Time DmaFlush::drained_at(const Flush& flush) const {
  return std::max(core_.sender.drained_at(flush), core_.receiver.drained_at(flush));
}

Time DmaFlush::apply(const Flush& flush) {
  const Time resumes = sim_now() + flush.hold;
  core_.probe.count(Counter::dma_flushes);
  if (flush.index) {
    core_.tpt.clean(*flush.index);
  } else {
    if (!core_.params.tpt.broken_sync) core_.tpt.wipe();
    core_.probe.count(Counter::cache_wipes);
    core_.probe.span(track_, "cache wipe", sim_now(), resumes);
  }

  core_.receiver.recheck(flush);
  core_.sender.recheck(flush);
  return resumes;
}

}  // namespace hcasim

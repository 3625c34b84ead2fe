#include "model/adapter/translation/dma_flush.hpp"

namespace hcasim {

DmaFlush::DmaFlush(const TptParams& params, Tpt& tpt, Probe& probe)
    : params_(params), tpt_(tpt), probe_(probe), track_(probe.track("TPT")) {}

Time DmaFlush::drained_at(const Flush& flush) const {
  Time drained = sim_now();
  for (const DmaEngine* engine : engines_) {
    if (!engine->is_idle()) drained = std::max(drained, engine->drained_at(flush));
  }
  return drained;
}

Time DmaFlush::apply(const Flush& flush) {
  const Time resumes = sim_now() + flush.hold;
  probe_.count(Counter::dma_flushes);
  if (flush.index) {
    tpt_.clean(*flush.index);
  } else {
    if (!params_.broken_sync) tpt_.wipe();
    probe_.count(Counter::cache_wipes);
    probe_.span(track_, "cache wipe", sim_now(), resumes);
  }

  for (DmaEngine* engine : engines_) {
    if (!engine->is_idle() || flush.stall() != Time{}) engine->recheck(flush);
  }
  return resumes;
}

}  // namespace hcasim

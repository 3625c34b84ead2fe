#include "host_driver/verbs/fmr_pool.hpp"

#include <algorithm>

#include "base/random.hpp"

namespace hcasim {

FmrPool::FmrPool(Driver& driver, FmrPoolAttributes attributes)
    : driver_(driver), attributes_(std::move(attributes)), flushed_(driver.platform()) {}

Result<std::unique_ptr<FmrPool>> FmrPool::create(ProtectionDomain& pd, FmrPoolAttributes attributes) {
  if (attributes.size == 0) return Errno::einval;
  const std::uint32_t max_maps =
      attributes.max_remaps != 0 ? attributes.max_remaps : pd.driver().max_remaps();
  const FmrAttributes each{attributes.max_pages, max_maps, attributes.shift, attributes.rights};
  std::unique_ptr<FmrPool> pool(new FmrPool(pd.driver(), std::move(attributes)));
  while (pool->size() < pool->attributes_.size) {
    Result<Fmr> fmr = Fmr::allocate(pd, each);
    if (!fmr && pool->attributes_.may_shrink && pool->size() > 0) break;
    if (!fmr) return fmr.error();
    pool->free_.push_back(pool->fmrs_.emplace_back(*std::move(fmr)));
  }
  pool->free_count_ = pool->size();
  pool->report_levels();
  pool->flusher_.emplace(pd.driver(), "fmr pool flush", [self = pool.get()] { self->flush_pass(); });
  return pool;
}

FmrPool::~FmrPool() {
  flusher_.reset();
  if (!driver_.running()) return;
  unmap_released(!driver_.params().bugs.flush_skips_used);
  free_count_ = 0;
  report_levels();
}

FmrPool::Bucket& FmrPool::bucket_of(BusAddress first_page) {
  return cache_[mix_bits(first_page.value) % cache_.size()];
}

PooledFmr* FmrPool::find_cached(std::span<const BusAddress> pages, VirtualAddress iova) {
  for (PooledFmr& fmr : bucket_of(pages.front())) {
    if (fmr.iova_ == iova && std::equal(pages.begin(), pages.end(), fmr.pages_.begin(), fmr.pages_.end()))
      return &fmr;
  }
  return nullptr;
}

Result<PooledFmr*> FmrPool::map(std::span<const BusAddress> pages, VirtualAddress iova) {
  if (pages.empty() || pages.size() > attributes_.max_pages) return Errno::einval;
  driver_.platform().spend(driver_.costs().pool_call);
  PooledFmr* fmr = attributes_.cache ? find_cached(pages, iova) : nullptr;
  if (fmr != nullptr) {
    driver_.probe().count(Counter::pool_hits);
    if (fmr->references_ == 0) --(fmr->fmr_.worn_out() ? dirty_count_ : free_count_);
  } else if (free_.empty()) {
    driver_.probe().count(Counter::pool_eagain);
    return Errno::eagain;
  } else {
    fmr = &free_.front();
    fmr->cache_hook_.unlink();
    if (const Errno error = fmr->fmr_.map(pages, iova); error != Errno::ok) return error;
    --free_count_;
    if (attributes_.cache) {
      fmr->iova_ = iova;
      fmr->pages_.assign(pages.begin(), pages.end());
      bucket_of(pages.front()).push_front(*fmr);
    }
  }
  fmr->list_hook_.unlink();
  ++fmr->references_;
  report_levels();
  return fmr;
}

void FmrPool::release(PooledFmr& fmr) {
  invariant(fmr.references_ > 0, "an FMR was released to its pool twice");
  driver_.platform().spend(driver_.costs().pool_call);
  if (--fmr.references_ > 0) return;
  if (fmr.fmr_.worn_out()) {
    dirty_.push_back(fmr);
    ++dirty_count_;
    if (++dirtied_ >= attributes_.watermark) start_flush();
  } else {
    free_.push_back(fmr);
    ++free_count_;
  }
  report_levels();
}

void FmrPool::start_flush() {
  ++flushes_wanted_;
  flusher_->kick();
}

void FmrPool::flush() {
  used_wanted_ = !driver_.params().bugs.flush_skips_used;
  start_flush();
  const std::uint64_t mine = flushes_wanted_;
  flushed_.wait_until("the FMR pool's flush", [&] { return flushes_done_ >= mine; });
}

void FmrPool::wait_for_flushes() {
  flushed_.wait_until("the FMR pool's flush", [&] { return flushes_done_ == flushes_wanted_; });
}

void FmrPool::flush_pass() {
  const std::uint64_t serving = flushes_wanted_;
  unmap_released(std::exchange(used_wanted_, false) || driver_.params().bugs.background_flush_takes_used);
  flushes_done_ = serving;
  flushed_.wake_all();
  if (attributes_.after_flush) attributes_.after_flush();
}

void FmrPool::unmap_released(bool used_too) {
  List taken;
  taken.splice(taken.end(), dirty_);
  dirty_count_ = dirtied_ = 0;
  if (used_too) {
    free_.remove_and_dispose_if([](const PooledFmr& fmr) { return fmr.fmr_.maps() > 0; },
                                [&](PooledFmr* fmr) {
                                  taken.push_back(*fmr);
                                  --free_count_;
                                });
  }
  if (taken.empty()) return;
  unmapping_.clear();
  for (PooledFmr& fmr : taken) {
    fmr.cache_hook_.unlink();
    unmapping_.push_back(&fmr.fmr_);
  }
  report_levels();
  Fmr::unmap(unmapping_);
  free_.splice(free_.begin(), taken);
  free_count_ += static_cast<std::uint32_t>(unmapping_.size());
  driver_.probe().count(Counter::pool_flushes);
  report_levels();
}

void FmrPool::report_levels() {
  const Time now = driver_.platform().now();
  driver_.probe().set_level(Gauge::pool_free, free_count_, now);
  driver_.probe().set_level(Gauge::pool_dirty, dirty_count_, now);
}

}  // namespace hcasim

#include "host_driver/verbs/fmr_pool.hpp"

#include "base/params/reader.hpp"
#include "host_driver/modes/parts/fallback.hpp"
#include "host_driver/modes/parts/kernel_buffers.hpp"
#include "host_driver/modes/parts/own_fmrs.hpp"
#include "host_driver/modes/parts/pieces.hpp"
#include "host_driver/verbs/region.hpp"

namespace hcasim {
namespace {

enum class OnEmptyPool : std::uint8_t { wait, all_physical };

struct PoolParams {
  std::uint32_t size = 0;
  std::uint32_t watermark = 0;
  bool cache = false;
  OnEmptyPool on_empty = OnEmptyPool::wait;
};

PoolParams read_pool_params(ParamReader& p) {
  return {
      .size = p.count32("fmr_pool.size", "FMRs in the pool", {1, 1U << 17}),
      .watermark =
          p.count32("fmr_pool.watermark",
                    "Dirty FMRs at which a flush starts; an empty pool starts one sooner", {1, 1U << 17}),
      .cache = p.flag("fmr_pool.cache", "Use an FMR again, with its key, if it still maps the same pages"),
      .on_empty = p.choice<OnEmptyPool>(
          "fmr_pool.on_empty",
          "After EAGAIN: wait for an FMR, or send the pages under a key for all memory, as SRP does",
          {"wait", "all_physical"})};
}

class FmrPoolMode : public Mode {
 public:
  FmrPoolMode(const ModeSetup& setup, const PoolParams& params)
      : driver_(setup.driver),
        max_chunks_(setup.max_chunks),
        mapping_(driver_.platform(), 1),
        changed_(driver_.platform()),
        held_(setup.slots) {
    if (params.on_empty == OnEmptyPool::all_physical) {
      if (Result<MemoryRegion> region = get_dma_mr(setup.pd, rights_for(setup.role)))
        all_memory_ = *std::move(region);
    }
    max_pages_ = pages_per_fmr(setup);
    auto pool = FmrPool::create(setup.pd, {.size = params.size,
                                           .max_pages = max_pages_,
                                           .watermark = params.watermark,
                                           .cache = params.cache,
                                           .rights = rights_for(setup.role),
                                           .may_shrink = true,
                                           .after_flush = [this] { changed_.wake_all(); }});
    if (pool) pool_ = *std::move(pool);
  }

  bool has_pool() const { return pool_ != nullptr; }

  std::uint64_t reach(const Buffer& buffer, std::uint32_t max_chunks) const override {
    return reach_of_runs(buffer, std::min(max_chunks, pool_->size()), max_pages_);
  }

  bool expose(Exposure& exposure) override {
    // Only one request at a time holds some FMRs and waits for more.
    if (mapping_.available() == 0) driver_.probe().count(Counter::resource_waits);
    const Turn turn(mapping_, "a free FMR in the pool");
    for (PieceCursor cursor(exposure.buffer); !cursor.done();) {
      const Extent run = cursor.take_pages(max_pages_, pages_);
      PooledFmr* fmr = map_pages(exposure.buffer);
      if (fmr == nullptr) {
        withdraw(exposure, Outcome::aborted);
        exposure.chunks.clear();
        name_physically(exposure, all_memory_.key());
        driver_.probe().count(Counter::fallbacks);
        break;
      }
      held_[exposure.slot].push_back(fmr);
      exposure.chunks.push_back(chunk_of(fmr->key(), run));
    }
    return true;
  }

  void withdraw(Exposure& exposure, Outcome /*outcome*/) override {
    for (PooledFmr* fmr : held_[exposure.slot]) pool_->release(*fmr);
    held_[exposure.slot].clear();
    changed_.wake_all();
  }

  void drain() override { pool_->wait_for_flushes(); }

 private:
  /// Null if the request is to fall back.
  PooledFmr* map_pages(const Buffer& buffer) {
    for (;;) {
      Result<PooledFmr*> fmr = pool_->map(pages_, {pages_.front().value});
      if (fmr.error() != Errno::eagain) return *fmr;
      flush_if_starved();
      if (all_memory_ && count_runs(buffer, PieceCursor::contiguous) + count_fragments(buffer) <= max_chunks_)
        return nullptr;
      driver_.probe().count(Counter::resource_waits);
      changed_.wait_until("a free FMR in the pool", [&] {
        flush_if_starved();
        return pool_->free_count() > 0;
      });
    }
  }

  /// The watermark may be out of reach.
  void flush_if_starved() {
    if (pool_->free_count() == 0 && pool_->dirty_count() > 0) pool_->start_flush();
  }

  Driver& driver_;
  std::uint32_t max_chunks_;
  std::uint32_t max_pages_ = 0;
  Semaphore mapping_;
  WaitQueue changed_;
  MemoryRegion all_memory_;
  std::unique_ptr<FmrPool> pool_;
  std::vector<std::vector<PooledFmr*>> held_;
  std::vector<BusAddress> pages_;
};

std::unique_ptr<Mode> make_fmr_pool(const ModeSetup& setup) {
  auto mode = std::make_unique<FmrPoolMode>(setup, read_params(setup.config, read_pool_params));
  if (mode->has_pool()) return with_page_lists(setup, std::move(mode));
  mode.reset();
  return make_fallback(setup);
}

}  // namespace

ModeInfo fmr_pool_mode() {
  return {
      .name = "fmr_pool",
      .summary = "Maps FMRs from a pool, and leaves them mapped until many are dirty and share one SYNC_TPT",
      .not_in_user_space = needs_fmrs,
      .slow_cycle = Counter::pool_flushes,
      .read_params = [](ParamReader& p) { read_pool_params(p); },
      .create = make_fmr_pool};
}

}  // namespace hcasim

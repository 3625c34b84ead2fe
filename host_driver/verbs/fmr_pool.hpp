#pragma once

#include <array>
#include <boost/intrusive/list.hpp>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "host_driver/core/daemon.hpp"
#include "host_driver/verbs/fmr.hpp"

namespace hcasim {

struct FmrPoolAttributes {
  std::uint32_t size = 0;
  std::uint32_t max_pages = 0;
  std::uint32_t watermark = 0;
  bool cache = false;
  Access rights = Access::local_read;
  unsigned shift = page_shift;
  /// 0 for `fmr.max_remaps`.
  std::uint32_t max_remaps = 0;
  /// Settle for fewer FMRs than `size`, though not for none, if the tables run out.
  bool may_shrink = false;
  /// Runs on the flush thread after each pass.
  std::function<void()> after_flush;
};

/// One FMR of a pool.
class PooledFmr {
 public:
  explicit PooledFmr(Fmr fmr) : fmr_(std::move(fmr)) {}

  Key key() const { return fmr_.key(); }
  MptIndex index() const { return fmr_.index(); }

 private:
  friend class FmrPool;
  using Hook = boost::intrusive::list_member_hook<boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

  Fmr fmr_;
  std::uint32_t references_ = 0;
  VirtualAddress iova_;
  std::vector<BusAddress> pages_;  ///< Kept only for the cache.
  Hook list_hook_;
  Hook cache_hook_;
};

/// FMRs that are unmapped lazily and in bulk. A released FMR stays mapped, and its key alive, until it has
/// been remapped `max_remaps` times and enough others have too.
class FmrPool {
 public:
  static Result<std::unique_ptr<FmrPool>> create(ProtectionDomain& pd, FmrPoolAttributes attributes);
  FmrPool(const FmrPool&) = delete;
  FmrPool& operator=(const FmrPool&) = delete;
  ~FmrPool();

  /// EAGAIN at once if no FMR is free. Neither this nor `release` yields.
  Result<PooledFmr*> map(std::span<const BusAddress> pages, VirtualAddress iova);
  void release(PooledFmr& fmr);

  /// Waits until the keys of every released FMR are dead.
  void flush();
  /// Has the thread unmap the dirty list, however short that is.
  void start_flush();
  /// Waits until no flush is wanted or under way.
  void wait_for_flushes();

  std::uint32_t size() const { return static_cast<std::uint32_t>(fmrs_.size()); }
  std::uint32_t free_count() const { return free_count_; }
  std::uint32_t dirty_count() const { return dirty_count_; }

 private:
  template <PooledFmr::Hook PooledFmr::* Member>
  using ListBy =
      boost::intrusive::list<PooledFmr, boost::intrusive::member_hook<PooledFmr, PooledFmr::Hook, Member>,
                             boost::intrusive::constant_time_size<false>>;
  using List = ListBy<&PooledFmr::list_hook_>;
  using Bucket = ListBy<&PooledFmr::cache_hook_>;

  FmrPool(Driver& driver, FmrPoolAttributes attributes);
  Bucket& bucket_of(BusAddress first_page);
  PooledFmr* find_cached(std::span<const BusAddress> pages, VirtualAddress iova);
  void flush_pass();
  void unmap_released(bool used_too);
  void report_levels();

  Driver& driver_;
  FmrPoolAttributes attributes_;
  std::deque<PooledFmr> fmrs_;
  List free_;
  List dirty_;
  std::array<Bucket, 256> cache_;
  std::uint32_t free_count_ = 0;
  std::uint32_t dirty_count_ = 0;
  /// What the watermark is compared with. A cache hit on a dirty FMR does not lower it.
  std::uint32_t dirtied_ = 0;
  std::uint64_t flushes_wanted_ = 0;
  std::uint64_t flushes_done_ = 0;
  bool used_wanted_ = false;
  std::vector<Fmr*> unmapping_;
  WaitQueue flushed_;
  std::optional<Daemon> flusher_;
};

}  // namespace hcasim

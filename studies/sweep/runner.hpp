#pragma once

#include <span>
#include <vector>

#include "studies/sweep/folder.hpp"

namespace hcasim {

inline constexpr std::size_t max_sweep_shards = 100'000;

/// One of `count` nearly equal parts of a sweep's runs.
struct Shard {
  std::size_t index = 0;  ///< Below `count`.
  std::size_t count = 1;

  /// Each block of runs is dealt out one place further on, so that no shard gets all of one slow mode.
  bool holds(std::size_t run) const { return (run + run / count) % count == index; }
};

/// Reads "I/N". Schedulers count from 0 or from 1, so 0/N and N/N are the same part. Throws InputError.
Shard parse_shard(std::string_view text, const Location& where);

/// The shard's runs that are not saved, or that failed: memory may have been short last time.
std::vector<std::size_t> pending_runs(const SweepPlan& plan, const SweepFolder& folder, Shard shard = {});

/// Simulates and saves each run, `parallel` at a time, and waits for those that another process is at.
/// A failed run is saved as such. Throws InputError if one cannot be saved.
void simulate_runs(const SweepPlan& plan, const SweepFolder& folder, std::span<const std::size_t> runs,
                   unsigned parallel, const RunProgress& progress);

}  // namespace hcasim

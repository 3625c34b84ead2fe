#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "testbench/results/result.hpp"

namespace hcasim {

struct Interval {
  double low = 0;
  double high = 0;
};

/// How far one result's leading figure moves with a split of costs that the measurements cannot identify.
struct SplitRange {
  std::string mode;
  std::string config;
  std::string cause;  ///< As a clause: "only the sum of bind.execute and bind.dma_flush is fitted".
  Interval figures;   ///< See `figure_of`.
  /// The values that give each end, as `--set` takes them.
  std::vector<std::string> at_low;
  std::vector<std::string> at_high;

  bool is_of(const RunResult& result) const { return mode == result.mode && config == result.config; }
};

/// From the lowest to the highest end of the result's ranges. None if it has none.
std::optional<Interval> whole_range(std::span<const SplitRange> ranges, const RunResult& result);

}  // namespace hcasim

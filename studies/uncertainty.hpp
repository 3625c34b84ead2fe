#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "studies/influence.hpp"
#include "studies/verdict.hpp"

// What the studies of uncertain parameters find. Modes are named by their labels.

namespace hcasim {

/// A mode's leading figure (see `figure_of`) over the draws.
struct ModeSpread {
  std::string mode;
  double nominal = 0;
  double min = 0;
  double median = 0;
  double max = 0;
};

/// With the nominal values `ahead` is faster than `behind`.
struct Ordering {
  std::string ahead;
  std::string behind;
  std::uint32_t holds = 0;            ///< Draws in which it is ahead by more than 1%,
  std::uint32_t ties = 0;             ///< within 1%,
  std::uint32_t flips = 0;            ///< and behind by more than 1%.
  std::vector<Influence> decided_by;  ///< Empty if it never flips, or if the draws single out no parameter.
};

struct Robustness {
  Ranking ranking = Ranking::throughput;
  std::uint32_t draws = 0;
  std::uint32_t rejected = 0;  ///< Further draws that disagreed with the measurements.
  std::uint32_t measurements = 0;
  std::uint64_t ios = 0;  ///< In each run.
  std::vector<std::string> parameters;
  std::vector<ModeSpread> spreads;
  std::vector<Ordering> orderings;
  RecommendationTally recommended;
  RecommendationTally recommended_safe;
};

struct Lever {
  std::string parameter;
  std::string from;
  std::string to;
  double gain = 0;      ///< Relative, in the score.
  double cpu_gain = 0;  ///< Relative fall in CPU time for each I/O.
};

/// The changes that help a mode, best first.
struct ModeSensitivity {
  std::string mode;
  std::vector<Lever> levers;
};

/// Is told of each stage as it starts, and returns what to tell of that stage's simulations.
using StudyProgress = std::function<RunProgress(std::string_view)>;

inline constexpr std::uint32_t max_draws = 10'000;

/// Both take a comparison on one config that has been run. Unless the user set `workload.ios`, their own runs
/// are cut to 2,000 I/Os.
Robustness study_robustness(const Comparison& comparison, std::span<const Requirement> requirements,
                            std::uint32_t draws, unsigned parallel, const StudyProgress& progress);
std::vector<ModeSensitivity> study_sensitivity(const Comparison& comparison, unsigned parallel,
                                               const StudyProgress& progress);

/// Takes a comparison that has been run. Tries the ends of each split that the measurements leave open, in
/// short runs, and keeps the ranges that are wider than 10%.
std::vector<SplitRange> study_split_ranges(const Comparison& comparison, unsigned parallel,
                                           const StudyProgress& progress);

}  // namespace hcasim

#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "studies/verdict.hpp"

// What `--robustness` and `--sensitivity` find. Modes are named by their labels.

namespace hcasim {

/// A mode's score (throughput in MB/s, or mean latency in us) over the draws.
struct ModeSpread {
  std::string mode;
  double nominal = 0;
  double min = 0;
  double median = 0;
  double max = 0;
};

struct Influence {
  std::string parameter;
  double correlation = 0;  ///< Of its value with the first mode's lead, by rank.
};

/// With the nominal values `ahead` is faster than `behind`.
struct Ordering {
  std::string ahead;
  std::string behind;
  std::uint32_t holds = 0;  ///< Draws in which it is ahead by more than 1%,
  std::uint32_t ties = 0;   ///< within 1%,
  std::uint32_t flips = 0;  ///< and behind by more than 1%.
  std::vector<Influence> decided_by;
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
Robustness study_robustness(const Comparison& comparison, std::uint32_t draws, unsigned parallel,
                            const StudyProgress& progress);
std::vector<ModeSensitivity> study_sensitivity(const Comparison& comparison, unsigned parallel,
                                               const StudyProgress& progress);

}  // namespace hcasim

#pragma once

#include <optional>

#include "studies/uncertainty.hpp"

// What the robustness and sensitivity studies share: many short runs with some parameters changed.

namespace hcasim {

/// The job cut short, unless the user chose its length.
Job shortened(Job job);

/// False for a parameter that certainly does not touch these results: a command that was never given, say.
bool may_matter(std::string_view parameter, const Config& config, std::span<const RunResult> results);

/// All that is kept of a run, since there may be millions.
struct Headline {
  double score = 0;   ///< See `score_of`,
  double figure = 0;  ///< and `figure_of`.
  double cpu_us_per_io = 0;
  std::uint64_t ios = 0;
  std::uint64_t failed_ios = 0;
  std::uint64_t bytes = 0;
};

/// Runs `job_for(0)` to `job_for(count - 1)`. There is no result where the parameters were impossible.
std::vector<std::optional<Headline>> run_variations(std::size_t count,
                                                    const std::function<Job(std::size_t)>& job_for,
                                                    Ranking ranking, unsigned parallel,
                                                    const RunProgress& progress);

}  // namespace hcasim

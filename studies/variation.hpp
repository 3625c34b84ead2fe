#pragma once

#include <optional>

#include "studies/arrangement.hpp"
#include "studies/uncertainty.hpp"

// What the studies of uncertain parameters share: many short runs with some parameters changed.

namespace hcasim {

/// The fewest I/Os, of all clients together, in which each client's start and end count for little.
std::uint64_t ios_to_settle(const Config& config);
/// The job with no more than that many I/Os after its warm-up.
Job cut_to(Job job, std::uint64_t ios);
/// The job cut short, unless the user chose its length.
Job shortened(Job job);

/// False for a parameter that certainly does not touch these results: a command that was never given, say.
bool may_matter(std::string_view parameter, const Config& config, std::span<const RunResult> results);

/// All that is kept of a run, since there may be millions.
struct Headline {
  Standing standing;
  double figure = 0;  ///< See `figure_of`.
  std::uint64_t ios = 0;
  std::uint64_t failed_ios = 0;
  std::uint64_t bytes = 0;
};

/// Runs `job_for(0)` to `job_for(count - 1)`. There is no result where the parameters were impossible.
std::vector<std::optional<Headline>> run_variations(std::size_t count,
                                                    const std::function<Job(std::size_t)>& job_for,
                                                    Ranking ranking,
                                                    std::span<const Requirement> requirements,
                                                    unsigned parallel, const RunProgress& progress);

}  // namespace hcasim

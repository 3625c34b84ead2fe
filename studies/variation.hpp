#pragma once

#include <optional>

#include "studies/uncertainty.hpp"

// What the robustness and sensitivity studies share: many short runs with some parameters changed.

namespace hcasim {

/// The job cut short, unless the user chose its length.
Job shortened(Job job);

/// False for a parameter that certainly does not touch these results: a command that was never given, say.
bool may_matter(std::string_view parameter, const Config& config, std::span<const RunResult> results);

/// Runs `job_for(0)` to `job_for(count - 1)`. There is no result where the parameters were impossible.
std::vector<std::optional<RunResult>> run_variations(std::size_t count,
                                                     const std::function<Job(std::size_t)>& job_for,
                                                     unsigned parallel,
                                                     const std::function<void(std::size_t)>& progress);

}  // namespace hcasim

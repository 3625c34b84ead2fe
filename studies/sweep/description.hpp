#pragma once

#include "studies/sweep/manifest.hpp"

namespace hcasim {

/// The workload and its assumptions, by what holds at the grid's `first` point and at its last.
/// Leaves `command`, `terms` and `given` empty.
SweepDescription describe_grid(const Comparison& first, const std::function<Comparison()>& last);

/// What a new sweep stores about itself.
SweepManifest manifest_of(const SweepPlan& plan, const std::string& command,
                          std::span<const Requirement> requirements);

}  // namespace hcasim

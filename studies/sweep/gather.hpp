#pragma once

#include <optional>
#include <span>

#include "studies/sweep/folder.hpp"

namespace hcasim {

/// Reads every run back into a sweep that has no points yet, and judges each point. None if a run is still
/// missing, unless the folder was reopened.
std::optional<SweepResult> gather_sweep(SweepResult outline, const SweepFolder& folder,
                                        std::span<const Requirement> requirements);

/// Fills in each point's best modes, and where they change.
void find_best_modes(SweepResult& sweep, std::span<const Requirement> requirements);

}  // namespace hcasim

#pragma once

#include <optional>
#include <span>

#include "studies/sweep/folder.hpp"

namespace hcasim {

/// Modes whose scores are this close tie, so that noise at a shared ceiling is not taken for a change.
inline constexpr double sweep_tie = 0.005;

/// Reads every run back and judges each point. None if a run is still missing. Leaves `command` empty.
std::optional<SweepResult> gather_sweep(const SweepPlan& plan, const SweepFolder& folder,
                                        std::span<const Requirement> requirements);

/// Fills in each point's best modes, and where they change.
void find_best_modes(SweepResult& sweep, std::span<const Requirement> requirements);

}  // namespace hcasim

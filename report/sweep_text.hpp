#pragma once

#include <string>

#include "studies/sweep/sweep_result.hpp"

namespace hcasim {

/// For a terminal: which mode is best where along the first axis, with the scores if they are few.
std::string sweep_text(const SweepResult& sweep);

/// The first few failed runs, and how many there are. Empty if none failed.
std::string sweep_failures_text(const SweepResult& sweep);

}  // namespace hcasim

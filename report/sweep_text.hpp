#pragma once

#include <string>

#include "report/sweep_verdict.hpp"

namespace hcasim {

/// The point's config, and its values from `first_axis` on.
std::string sweep_place(const SweepResult& sweep, const SweepPoint& point, std::size_t first_axis);

/// Why the what-ifs are such, and what single runs note, each once and with how often; only the first few if
/// there are many.
std::vector<std::string> sweep_remarks(const SweepResult& sweep);

/// For a terminal: which mode is best where along the first axis, with the scores if they are few.
std::string sweep_text(const SweepResult& sweep);

/// The first few failed runs, and how many there are. Empty if none failed.
std::string sweep_failures_text(const SweepResult& sweep);

}  // namespace hcasim

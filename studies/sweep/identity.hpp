#pragma once

#include <map>
#include <string>
#include <string_view>

#include "studies/sweep/plan.hpp"

namespace hcasim {

/// Everything that a sweep's results depend on, by a name that a message can use: the program, the grid, the
/// modes, the trace's events and every parameter as resolved.
using SweepIdentity = std::map<std::string, std::string>;

SweepIdentity identity_of(const SweepPlan& plan);

/// Sixteen hex digits, the same on every machine. It guards against accidents, not forgery.
std::string short_digest(std::string_view bytes);

}  // namespace hcasim

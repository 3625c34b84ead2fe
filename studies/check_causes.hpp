#pragma once

#include <span>
#include <vector>

#include "studies/check.hpp"

namespace hcasim {

/// Sorts the failures by cause, the cause of most first. It knows only the rows, and not what was changed:
/// the failure nearest to the hardware is taken for a cause, and takes with it all that depend on what it
/// times.
std::vector<FailureCause> find_causes(std::span<const CheckedRow> rows);

}  // namespace hcasim

#pragma once

#include <string>

#include "studies/sweep/sweep_result.hpp"

namespace hcasim {

/// One row for each point and mode, failed ones included.
std::string sweep_csv(const SweepResult& sweep);
std::string sweep_json(const SweepResult& sweep);

}  // namespace hcasim

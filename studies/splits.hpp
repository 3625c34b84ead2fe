#pragma once

#include <string>
#include <vector>

#include "base/params/config.hpp"
#include "testbench/results/result.hpp"

// The costs of which the measurements give only a total, and the other ways to share that out.

namespace hcasim {

/// Each is "KEY=VALUE".
using Assignments = std::vector<std::string>;

struct OpenSplit {
  std::string cause;    ///< What the measurements leave open, as a clause.
  Assignments nominal;  ///< The config's own values.
  /// Values that fit the measurements as well, and are the best and the worst for the run.
  std::vector<Assignments> alternatives;
};

/// Those that may touch this run, and that neither the user nor a calibration has decided.
std::vector<OpenSplit> open_splits(const Config& config, const RunResult& result);

}  // namespace hcasim

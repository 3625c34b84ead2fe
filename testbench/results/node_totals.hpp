#pragma once

#include "testbench/results/result.hpp"

namespace hcasim {

/// Fills the fields that cover all clients or ranks together from `result.nodes`: counts are summed, and a
/// utilization or an exposure is that of the worst node.
void add_up_nodes(RunResult& result);

}  // namespace hcasim

#pragma once

#include <vector>

#include "studies/difference.hpp"

namespace hcasim {

/// The parameters whose values differ, however each is spelt. One that differs only under some workload
/// presets is named as a config would name it: `preset.mpi.protocol.io_cost`. Throws InputError.
std::vector<ChangedParameter> changed_parameters(ConfigRequest before, ConfigRequest after);

}  // namespace hcasim

#pragma once

#include <memory>

#include "host_driver/modes/table.hpp"
#include "host_driver/params.hpp"

namespace hcasim {

/// reg_phys_mr for each run of a request, and dereg_mr when it ends.
std::unique_ptr<Mode> make_physical_regions(const ModeSetup& setup, MttPath path);

}  // namespace hcasim

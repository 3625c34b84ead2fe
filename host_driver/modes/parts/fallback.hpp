#pragma once

#include "host_driver/modes/table.hpp"

namespace hcasim {

/// reg_phys_mr in the place of a mode that could not be set up. Every request counts as a fallback.
std::unique_ptr<Mode> make_fallback(const ModeSetup& setup);

}  // namespace hcasim

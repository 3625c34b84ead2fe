#pragma once

#include "host_driver/modes/table.hpp"

namespace hcasim {

/// Makes the registrations and binds that a trace holds. It lives here because the driver knows no traces.
ModeInfo as_recorded_mode();

}  // namespace hcasim

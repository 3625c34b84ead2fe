#pragma once

#include "traces/reading/format.hpp"

namespace hcasim::traces {

Format native_format();

}  // namespace hcasim::traces

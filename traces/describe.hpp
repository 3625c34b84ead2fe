#pragma once

#include <string>

#include "traces/trace.hpp"

namespace hcasim {

/// What `inspect` prints.
std::string describe_trace(const std::string& name, const TraceSummary& summary);
std::string describe_trace_as_json(const std::string& name, const TraceSummary& summary);

}  // namespace hcasim

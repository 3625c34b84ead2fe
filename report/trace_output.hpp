#pragma once

#include <string>

#include "traces/trace.hpp"

namespace hcasim {

/// What `inspect` prints.
std::string trace_text(const std::string& name, const TraceSummary& summary);
std::string trace_json(const std::string& name, const TraceSummary& summary);

}  // namespace hcasim

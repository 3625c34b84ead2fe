#pragma once

#include <optional>
#include <string>

#include "studies/comparison.hpp"

// From what the user names as the workload to a request: a preset, a workload file or a recorded trace.

namespace hcasim {

/// A bare word that names no file is no trace, but a misspelt preset.
bool names_a_trace(const std::string& workload);

/// For a preset or a workload file.
void choose_workload(ComparisonRequest& request, const std::string& workload);

/// Reads the trace through once, as far as its `io_limit`. Its protocol and
/// buffers are those of `preset`, or else of the preset that its format suggests. Throws InputError.
void choose_trace(ComparisonRequest& request, TraceInput input, const std::optional<std::string>& preset);

}  // namespace hcasim

#pragma once

#include "base/output_file.hpp"
#include "traces/trace.hpp"

namespace hcasim {

/// Writes a trace in the native format, with notes on its source and on what was skipped. Nothing is written
/// unless all of it can be read. The caller commits the file.
TraceSummary convert_trace(const TraceInput& input, OutputFile& file);

}  // namespace hcasim

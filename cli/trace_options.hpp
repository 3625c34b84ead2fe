#pragma once

#include <string>

#include "cli/options.hpp"
#include "traces/trace.hpp"

namespace hcasim {

/// The options that say how to read a trace and which part of it to keep.
void declare_trace_options(OptionSet& options);

/// The first of those options that was given, with its dashes; empty if none was.
std::string first_trace_option(const Arguments& arguments);

/// Reads standard input or a pipe to its end, so call it once.
TraceInput trace_input_from(const Arguments& arguments, const std::string& path);

/// For commands that only read a trace: `--ios`, and the trace that their operand names.
void declare_io_limit(OptionSet& options);
TraceInput limited_trace_input(const Arguments& arguments);

/// On standard error.
void print_trace_warnings(const TraceReport& report);

}  // namespace hcasim

#pragma once

#include <string>
#include <vector>

#include "traces/trace.hpp"

namespace hcasim::traces {

struct TraceFile {
  std::string path;
  std::string name;  ///< For messages.
};

/// The files that an input stands for, sorted by name: itself, those in a folder, an OTF2 archive's anchor,
/// or all the per-CPU files of a blktrace recording.
std::vector<TraceFile> list_trace_files(const TraceInput& input);

/// The last number in a file's name, which tracers use for the rank or process: "3" for `run-0003.txt.gz`.
/// Empty if there is none.
std::string number_in_name(const TraceFile& file);

}  // namespace hcasim::traces

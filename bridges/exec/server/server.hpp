#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/params/config.hpp"
#include "bridges/launch.hpp"
#include "traces/timeline/timeline.hpp"

namespace hcasim::exec {

inline constexpr std::uint32_t max_nodes = 256;

struct ServerOptions {
  Config config;
  std::vector<std::string> command;
  std::uint32_t nodes = 2;
  TimelineRequest timeline;
  std::optional<std::string> trace_path;  ///< Where to save the run as a native trace.
};

struct Outcome {
  Ending ending;
  std::string report;  ///< For the user: what the devices did, and whether the trace is missing.
};

/// Brings up the nodes, starts the command, and answers its processes until it ends. This elaborates SystemC,
/// so a process can do it only once. Throws InputError or SimulationError, and then kills the command.
Outcome serve(const ServerOptions& options);

}  // namespace hcasim::exec

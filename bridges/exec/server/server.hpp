#pragma once

#include "base/output_file.hpp"
#include "base/params/config.hpp"
#include "bridges/exec/server/account.hpp"
#include "bridges/launch.hpp"
#include "traces/timeline/timeline.hpp"

namespace hcasim::exec {

struct ServerOptions {
  Config config;
  Launch launch;
  TimelineRequest timeline;
  OutputFile* trace = nullptr;  ///< The caller commits it.
};

struct Outcome {
  Ending ending;
  Account account;
};

/// Brings up two nodes, starts the command, and answers its processes until it ends. This elaborates SystemC,
/// so a process can do it only once. Throws InputError or SimulationError, and then kills the command.
Outcome serve(const ServerOptions& options);

}  // namespace hcasim::exec

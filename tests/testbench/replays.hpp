#pragma once

#include "tests/testbench/runs.hpp"

namespace hcasim::test {

/// Replays events in the native format, at the dependent pace unless `overrides` say otherwise.
inline RunResult replay_events(const std::string& events, const std::string& mode,
                               std::vector<std::string> overrides, const std::string& workload = "mpi",
                               bool verify = false) {
  const Scratch scratch;
  RecordedWorkload trace{{.path = scratch.write("events.trace", "hcasim-trace 2\n" + events)}};
  trace.summary = summarize_trace(trace.input);
  overrides.insert(overrides.begin(), "workload.pace=dependent");
  return run_job(
      {.config = config_of("tavor", overrides, workload), .mode = mode, .trace = trace, .verify = verify});
}

}  // namespace hcasim::test

// Whole protocols: IOzone over NFS/RDMA, where each thread keeps one record in flight, and a stream over SDP.

#include <fmt/core.h>

#include <algorithm>

#include "testbench/configure.hpp"
#include "testbench/experiments/families.hpp"
#include "testbench/runner/job.hpp"
#include "testbench/runner/known_modes.hpp"

namespace hcasim {
namespace {

template <bool Reads>
Observation run_records(const Trial& trial) {
  Job job{.config = trial.config, .mode = trial.mode};
  Config& config = job.config;
  const auto set = [&](std::string_view name, const std::string& value) {
    config.set(name, value, {std::string(trial.experiment->name)});
  };
  set("workload.read_share", Reads ? "1" : "0");
  set("workload.size", fmt::format("{}B", trial.size));
  if (trial.depth != 0) set("workload.depth", std::to_string(trial.depth));
  // The rate settles within a few dozen rounds, unless the mode has a slow cycle, which needs the whole
  // preset.
  if (!config.setting("workload.ios").chosen_by_user && !known_mode(trial.mode, {}).slow_cycle) {
    set("workload.ios",
        fmt::format("{:.0f}", std::clamp(24 * config.number("workload.depth"), 48.0, 4096.0)));
  }
  validate_config(config);

  const RunResult result = simulate_here(job);
  if (result.failed_ios != 0)
    throw InputError({}, fmt::format("{} I/Os failed: {}", result.failed_ios, result.failure_cause));
  return {.whole = {result.throughput_mb_s}, .issued = commands_issued_in(result)};
}

}  // namespace

CommandSet commands_issued_in(const RunResult& result) {
  CommandSet issued;
  for (const NodeResult& node : result.nodes) {
    for (const auto& [command, totals] : node.commands) issued.add(command);
  }
  return issued;
}

std::vector<Experiment> workload_experiments() {
  const std::vector<std::uint64_t> sizes{32 * kib, 128 * kib};
  return {{"nfs_read", ExperimentKind::workload, run_records<true>, sizes},
          {"nfs_write", ExperimentKind::workload, run_records<false>, sizes},
          {.name = "sdp_send",
           .kind = ExperimentKind::workload,
           .run = run_records<false>,
           .sizes = {64 * kib},
           .preset = "sdp"}};
}

}  // namespace hcasim

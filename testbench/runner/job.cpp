#include "testbench/runner/job.hpp"

#include <fmt/core.h>

#include "base/params/reader.hpp"
#include "testbench/protocol/run_params.hpp"
#include "testbench/results/result_json.hpp"
#include "testbench/runner/known_modes.hpp"
#include "testbench/runner/server_config.hpp"

namespace hcasim {

std::optional<std::string> why_card_lacks_mode(const Config& config, std::string_view mode) {
  if (!known_mode(mode, {}).uses_fmrs() || config.text("adapter.fmr") == "true") return std::nullopt;
  return fmt::format("{} has no FMRs, as software may not write its MPT", config.text("adapter.chip"));
}

std::optional<std::string> why_mode_does_not_apply(const Job& job) {
  const RunParams run = read_params(job.config, read_run_params);
  const auto objection = [&](const Config& config, const std::string& name) -> std::string {
    if (name == as_recorded_name && !(job.trace && job.trace->summary.has_registrations()))
      return "it needs a trace that holds its own registrations";
    const std::string_view why = known_mode(name, {}).why_not(run.protocol.user_space);
    if (why.empty()) return why_card_lacks_mode(config, name).value_or("");
    const bool could_be_user_space = job.trace && !run.protocol.user_space;
    return std::string(why) + (could_be_user_space ? " (--as mpi replays the trace in user space)" : "");
  };
  if (std::string why = objection(job.config, job.mode); !why.empty()) return why;
  const Config server_config = server_config_of(job.config);
  const std::string server_mode = read_params(server_config, read_server_params).mode;
  if (server_mode == ServerParams::same_as_client) return why_card_lacks_mode(server_config, job.mode);
  if (server_mode != ServerParams::registered_once) {
    if (const std::string why = objection(server_config, server_mode); !why.empty()) {
      throw InputError(server_config.setting("server.mode").origin,
                       fmt::format("the server cannot use {}: {}", server_mode, why));
    }
  }
  return std::nullopt;
}

std::vector<RunResult> run_jobs(std::span<const Job> jobs, unsigned parallel,
                                const std::function<void(std::size_t)>& progress) {
  std::vector<RunResult> results;
  const auto simulate = [&](std::size_t i) { return serialize_result(simulate_here(jobs[i])); };
  const auto keep = [&](std::size_t i, const ChildOutcome& outcome) {
    if (outcome.kind == ChildOutcome::Kind::simulation_error) {
      throw SimulationError(
          fmt::format("{}: {}", jobs[i].label.empty() ? jobs[i].mode : jobs[i].label, outcome.text));
    }
    results.push_back(parse_result(outcome.value()));
  };
  run_in_children(jobs.size(), parallel, simulate, keep, [&](std::size_t ended, std::size_t /*total*/) {
    if (progress) progress(ended);
  });
  return results;
}

RunResult run_job(const Job& job) { return run_jobs({&job, 1}, 1).front(); }

}  // namespace hcasim

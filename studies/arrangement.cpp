#include "studies/arrangement.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/params/reader.hpp"
#include "base/text.hpp"
#include "testbench/runner/known_modes.hpp"
#include "testbench/runner/scenario.hpp"
#include "testbench/runner/server_config.hpp"

namespace hcasim {
namespace {

std::uint64_t count_in(const Config& config, std::string_view parameter) {
  return static_cast<std::uint64_t>(config.number(parameter));
}

/// Enough for a scenario to plan its nodes. Nothing is simulated, so the instruments stay idle.
RunSetup setup_for_planning(const Job& job) {
  static ServiceTimes idle;
  return {
      job, read_params(job.config, read_run_params), known_mode(job.mode, {}), job.config, {idle, nullptr}};
}

}  // namespace

bool ranks_talk(const Job& job) {
  return job.trace && job.trace->summary.ranks.world_size != 0 &&
         why_ranks_cannot_talk(setup_for_planning(job)).empty();
}

std::vector<std::string> node_names(const Job& job) {
  const RunSetup setup = setup_for_planning(job);
  const std::unique_ptr<Scenario> scenario =
      ranks_talk(job) ? talking_ranks(setup) : clients_and_server(setup);
  std::vector<std::string> names;
  for (const NodePlan& node : scenario->plan()) names.push_back(node.name);
  return names;
}

std::uint64_t client_count(const Config& config) { return count_in(config, "workload.clients"); }

std::uint64_t trace_copies(const Config& config) {
  return config.text("workload.spread") == "copy" ? client_count(config) : 1;
}

std::uint64_t trace_ios_needed(const Config& config) {
  const std::uint64_t copies = trace_copies(config);
  return ceil_div(count_in(config, "workload.warmup"), copies) +
         ceil_div(count_in(config, "workload.ios"), copies);
}

std::uint64_t measured_ios(const Job& job) {
  const std::uint64_t asked_for = count_in(job.config, "workload.ios");
  if (!job.trace) return asked_for;
  const std::uint64_t at_hand =
      job.trace->summary.ios() * trace_copies(job.config) - count_in(job.config, "workload.warmup");
  return job.config.setting("workload.ios").chosen_by_user ? std::min(at_hand, asked_for) : at_hand;
}

std::vector<std::string> server_differences(const Config& config) {
  const Config own = server_config_of(config);
  const ServerParams server = read_params(own, read_server_params);
  std::vector<std::string> clauses;
  if (server_adapter_of(config)) clauses.push_back("server on " + config.text("server.config"));
  // In a preset for user space the peer runs the same program, and so has the client's mode by default.
  const bool by_default =
      server.mode == ServerParams::same_as_client && !own.setting("server.mode").chosen_by_user;
  if (server.mode != ServerParams::registered_once && !by_default)
    clauses.push_back("server mode " + server.mode);
  if (server.shared_receives != 0)
    clauses.push_back(fmt::format("a shared receive queue of {}", server.shared_receives));
  if (const std::string& changes = config.text("server.set");
      !equal_ignoring_case(changes, ServerParams::no_changes))
    clauses.push_back("server with " + join(split(changes, ';'), " and "));
  return clauses;
}

}  // namespace hcasim

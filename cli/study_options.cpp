#include "cli/study_options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "cli/trace_options.hpp"
#include "studies/workload_choice.hpp"

namespace hcasim {
namespace {

/// An option that is short for `--set`.
struct Shorthand {
  const char* option;
  const char* value_name;
  const char* parameter;
  const char* help;
};

constexpr auto shorthands = std::to_array<Shorthand>({
    {"size", "SIZE", "workload.size", "Size of each I/O, or a distribution of sizes"},
    {"depth", "N", "workload.depth", "I/Os that each client keeps in flight"},
    {"ios", "N", "workload.ios", "I/Os to run, by all clients together; of a trace, at most this many"},
    {"warmup", "N", "workload.warmup", "I/Os to run before measuring starts"},
    {"seed", "N", "workload.seed", "Seed of every random choice"},
    {"pace", "PACE", "workload.pace",
     "max (closed loop), recorded (arrival times) or dependent (each stream's order, waits and compute "
     "gaps)"},
    {"speed", "FACTOR", "workload.speed", "Let recorded time pass this many times faster"},
    {"clients", "N", "workload.clients", "Client nodes that share the one server"},
    {"spread", "HOW", "workload.spread",
     "Each client replays the whole trace (copy), or they share it out by process or by device"},
    {"ranks-per-node", "N", "workload.ranks_per_node",
     "Ranks of an MPI trace that share a host and its adapter"},
    {"server-mode", "MODE", "server.mode", "How the server registers: once, same, or a mode"},
    {"server-config", "NAME|FILE", "server.config", "The server's adapter and host, where they differ"},
});

/// Each value is checked here, before a long trace is read.
void take_shorthands(const Arguments& arguments, std::vector<Override>& overrides) {
  Config trial(parameter_schema());
  for (const Shorthand& shorthand : shorthands) {
    const std::optional<std::string> value = arguments.value(shorthand.option);
    if (!value) continue;
    const Location option{fmt::format("--{}", shorthand.option)};
    trial.set(shorthand.parameter, *value, option);
    overrides.push_back({fmt::format("{}={}", shorthand.parameter, *value), option});
  }
  const std::vector<std::string> changes = arguments.values("server-set");
  if (changes.empty()) return;
  const Location option{"--server-set"};
  const std::string all = join(changes, ";");
  for (const std::string& change : split(all, ';')) {
    if (change.find('=') == std::string::npos) throw InputError(option, change, "KEY=VALUE");
  }
  overrides.push_back({"server.set=" + all, option});
}

/// The first option given that means nothing without a trace; empty if there is none.
std::string first_replay_option(const Arguments& arguments) {
  for (const std::string option : {"as", "spread", "ranks-per-node"}) {
    if (arguments.has(option)) return "--" + option;
  }
  return first_trace_option(arguments);
}

void take_workload(const Arguments& arguments, ComparisonRequest& request) {
  const std::string operand = arguments.operands().empty() ? request.workload : arguments.operands().front();
  if (!names_a_trace(operand)) {
    const std::string misplaced = first_replay_option(arguments);
    if (!misplaced.empty())
      throw InputError({misplaced},
                       fmt::format("this option is for recorded traces, and {} is not one", quote(operand)));
    choose_workload(request, operand);
    return;
  }
  if (arguments.has("size")) throw InputError({"--size"}, "a recorded trace has its own sizes");
  TraceInput input = trace_input_from(arguments, operand);
  // Nothing past the limit is read, however long the trace is.
  if (const std::optional<std::string> ios = arguments.value("ios"); ios && !arguments.has("set")) {
    input.io_limit = std::max<std::uint64_t>(parse_count(*ios, {"--ios"}), 1) +
                     parse_count(arguments.value("warmup").value_or("0"), {"--warmup"});
  }
  choose_trace(request, std::move(input), arguments.value("as"));
  if (arguments.has("ranks-per-node") && request.trace->summary.ranks.world_size == 0)
    throw InputError({"--ranks-per-node"},
                     fmt::format("{} has no ranks that name their peers", quote(operand)));
  print_trace_warnings(request.trace->summary);
}

}  // namespace

void declare_config_options(OptionSet& options, bool several_configs) {
  options.value("config", several_configs ? "NAME|FILE,..." : "NAME|FILE",
                "tavor (default), arbel, sinai, connectx3, connectx5, chelsio_t3 or a TOML file");
  options.repeatable("set", "KEY=VALUE", "Override a parameter; see 'hcasim list params'");
}

std::vector<Override> overrides_from(const Arguments& arguments) {
  std::vector<Override> overrides;
  for (const std::string& assignment : arguments.values("set")) overrides.push_back({assignment, {"--set"}});
  return overrides;
}

Config config_from(const Arguments& arguments) {
  return load_config(
      {.adapter = arguments.value("config").value_or("tavor"), .overrides = overrides_from(arguments)});
}

void declare_jobs_option(OptionSet& options) {
  options.value("jobs,j", "N", "Simulations to run at once (default: one for each core)");
}

unsigned jobs_from(const Arguments& arguments) {
  constexpr std::uint32_t most_jobs = 512;
  return arguments.count("jobs", most_jobs).value_or(std::min(available_cores(), most_jobs));
}

void declare_workload_options(OptionSet& options, bool several_configs) {
  options.operands(1);
  declare_config_options(options, several_configs);
  for (const Shorthand& shorthand : shorthands)
    options.value(shorthand.option, shorthand.value_name, shorthand.help);
  options.repeatable("server-set", "KEY=VALUE", "Override a parameter for the server alone");
  options.flag("verify", "Move the payload's bytes, and check them");
  options.value("as", "PRESET", "For a trace: whose protocol and buffers to assume");
  declare_trace_options(options);
}

void declare_mode_option(OptionSet& options) {
  options.value("mode", "MODE", "The registration mode; see 'hcasim list modes'");
}

void declare_modes_option(OptionSet& options) {
  options.value("modes", "A,B:KEY=VALUE",
                "Modes, each perhaps with overrides of its own (default: all that apply)");
}

void declare_ranges_option(OptionSet& options) {
  options.flag("no-ranges",
               "Skip the short runs that find which results hang on an unidentified split of costs");
}

ComparisonRequest comparison_request_from(const Arguments& arguments) {
  ComparisonRequest request{.overrides = overrides_from(arguments), .verify = arguments.has("verify")};
  take_shorthands(arguments, request.overrides);
  if (const std::optional<std::string> configs = arguments.value("config"))
    request.configs = parse_config_names(*configs, {"--config"});
  for (const char* option : {"modes", "mode"}) {
    if (const std::optional<std::string> modes = arguments.value(option))
      request.modes = parse_mode_variants(*modes, {fmt::format("--{}", option)});
  }
  take_workload(arguments, request);
  return request;
}

ComparisonRequest single_run_request_from(const Arguments& arguments, std::string_view command) {
  if (!arguments.has("mode"))
    throw InputError(
        {}, fmt::format("{} needs --mode; see 'hcasim list modes', or use 'hcasim compare' for all of them",
                        command));
  ComparisonRequest request = comparison_request_from(arguments);
  if (request.modes.size() != 1 || request.configs.size() != 1)
    throw InputError(
        {}, fmt::format("{} takes one mode and one config; 'hcasim compare' takes several", command));
  return request;
}

std::vector<Requirement> requirements_from(const Arguments& arguments) {
  const std::optional<std::string> terms = arguments.value("require");
  return terms ? parse_requirements(*terms, {"--require"}) : std::vector<Requirement>{};
}

}  // namespace hcasim

// A comparison's workload in words.

#include <fmt/core.h>

#include "base/params/reader.hpp"
#include "base/text.hpp"
#include "studies/arrangement.hpp"
#include "studies/comparison.hpp"
#include "testbench/protocol/run_params.hpp"

namespace hcasim {
namespace {

std::string percent(double share) { return fmt::format("{:.3g}%", 100 * share); }

/// The first job without its mode's own overrides.
Job common_job(const Comparison& comparison) {
  return {.config = comparison.configs.front().config,
          .mode = comparison.jobs.empty() ? "" : comparison.jobs.front().mode,
          .trace = comparison.trace};
}

std::string generated_ios_text(const Config& config, const GeneratorParams& generator) {
  const Distribution& size = generator.size;
  const std::string sizes =
      size.fixed() ? human_size(static_cast<std::uint64_t>(size.largest())) : config.text("workload.size");
  return fmt::format("{} I/Os of {}, {} reads", generator.ios, sizes, percent(generator.read_share));
}

std::string recorded_ios_text(const TraceSummary& trace) {
  return fmt::format("{} I/Os, {}, {} reads", trace.ios(), human_size(trace.bytes()),
                     percent(trace.per_io(trace.reads)));
}

std::string program_text(const TraceSummary& trace, std::uint32_t ranks_per_node) {
  const std::size_t ranks = trace.ranks.processes.size();
  std::vector<std::string> clauses{fmt::format("{} rank{}", ranks, ranks == 1 ? "" : "s")};
  if (ranks_per_node > 1) clauses.push_back(fmt::format("{} to a node", ranks_per_node));
  if (trace.ios() != 0) clauses.push_back(fmt::format("{} I/Os, {}", trace.ios(), human_size(trace.bytes())));
  if (const std::uint64_t calls = trace.ranks.all_collectives())
    clauses.push_back(fmt::format("{} calls of collectives", calls));
  return join(clauses, ", ");
}

std::string clients_text(const Job& job) {
  const std::uint64_t clients = client_count(job.config);
  if (!job.trace) return fmt::format("{} clients", clients);
  if (trace_copies(job.config) == 1)
    return fmt::format("spread over {} clients by {}", clients, job.config.text("workload.spread"));
  return fmt::format("replayed by each of {} clients ({} I/Os measured in all)", clients, measured_ios(job));
}

std::string pace_text(const RunParams& run) {
  const ReplayParams& replay = run.replay;
  if (replay.pace == Pace::max)
    return fmt::format("{} in flight{}", replay.depth, run.cluster.clients > 1 ? " on each" : "");
  const std::string text = replay.pace == Pace::recorded ? "at recorded times" : "in each stream's own order";
  return replay.speed == 1 ? text : fmt::format("{}, {:g} times as fast", text, replay.speed);
}

/// What to know of a trace whose ranks talk to each other.
std::vector<std::string> talking_ranks_assumptions(const Job& job, const TraceSummary& trace) {
  std::vector<std::string> lines;
  if (trace.ios() != 0) {
    lines.push_back(
        fmt::format("A message counts twice in I/Os, bytes and MB/s: as a send and as a receive.{}",
                    trace.ranks.all_collectives() != 0
                        ? " Collectives are no I/Os, but their work is in the figures per I/O."
                        : ""));
  }
  if (!server_differences(job.config).empty())
    lines.emplace_back("The ranks have no server, so what was set for one has no effect.");
  return lines;
}

/// The same where a trace's processes are the clients of a server.
std::vector<std::string> served_trace_assumptions(const RunParams& run, const RecordedWorkload& recorded) {
  const TraceSummary& trace = recorded.summary;
  std::vector<std::string> lines;
  if (trace.ranks.world_size != 0) {
    const bool is_cut = !trace.ranks.can_talk() && recorded.input.io_limit == trace.ios();
    lines.push_back(
        fmt::format("{}The ranks do not talk to each other, but to a peer that is always ready, so no result "
                    "is the program's run time.",
                    is_cut ? "--ios cuts the trace short, and messages lose their other ends. " : ""));
  }
  const bool each_has_all = run.cluster.clients == 1 || run.cluster.spread != Spread::process;
  if (trace.processes > 1 && run.protocol.user_space && each_has_all) {
    lines.push_back(fmt::format("Its {} processes share {}.", trace.processes,
                                run.cluster.clients == 1 ? "one client node and one registration cache"
                                                         : "each client's node and registration cache"));
  }
  return lines;
}

}  // namespace

std::string describe_workload(const Comparison& comparison) {
  const Job job = common_job(comparison);
  const RunParams run = read_params(job.config, read_run_params);
  std::string name = comparison.workload_name;
  if (job.trace) name += fmt::format(" ({}) as {}", job.trace->summary.format, comparison.preset);
  if (job.trace && ranks_talk(job))
    return fmt::format("{}: {}, {}", name, program_text(job.trace->summary, run.cluster.ranks_per_node),
                       pace_text(run));

  std::vector<std::string> clauses{job.trace ? recorded_ios_text(job.trace->summary)
                                             : generated_ios_text(job.config, run.generator)};
  if (run.cluster.clients > 1) clauses.push_back(clients_text(job));
  clauses.push_back(pace_text(run));
  for (std::string& clause : server_differences(job.config)) clauses.push_back(std::move(clause));
  return fmt::format("{}: {}", name, join(clauses, ", "));
}

std::vector<std::string> workload_assumptions(const Comparison& comparison) {
  const Config& config = comparison.configs.front().config;
  const RunParams run = read_params(config, read_run_params);
  const TraceSummary* trace = comparison.trace ? &comparison.trace->summary : nullptr;
  std::string layout =
      run.protocol.contiguous ? "physically contiguous buffers" : "buffers of scattered pages";
  if (run.protocol.user_space)
    layout = fmt::format("buffers in {} fragmented user memory", percent(config.number("os.fragmentation")));

  std::vector<std::string> lines;
  if (trace != nullptr && trace->ios() == 0) {
    lines.push_back(fmt::format("Assumed: {}; where a collective names none, {} of them are reused.", layout,
                                percent(run.buffers.reuse)));
  } else if (trace == nullptr || trace->addressed_ios < trace->ios()) {
    lines.push_back(fmt::format("{}Assumed: {}, {} of them reused.",
                                trace != nullptr ? "The trace does not record buffers. " : "", layout,
                                percent(run.buffers.reuse)));
  } else if (trace->laid_out_ios < trace->ios() || run.protocol.user_space) {
    lines.push_back(fmt::format("Buffer addresses are the trace's own. Assumed: {}.", layout));
  }
  if (trace == nullptr) return lines;
  const Job job = common_job(comparison);
  for (std::string& line : ranks_talk(job) ? talking_ranks_assumptions(job, *trace)
                                           : served_trace_assumptions(run, *comparison.trace))
    lines.push_back(std::move(line));
  if (trace->span == Time{} && run.replay.pace == Pace::recorded && trace->ios() > 1)
    lines.emplace_back("The trace has no clock, so every I/O arrives at once.");
  lines.insert(lines.end(), trace->notes.begin(), trace->notes.end());
  return lines;
}

}  // namespace hcasim

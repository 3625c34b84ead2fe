// A comparison's workload in words.

#include <fmt/core.h>

#include "base/params/reader.hpp"
#include "studies/comparison.hpp"
#include "testbench/protocol/run_params.hpp"

namespace hcasim {
namespace {

std::string percent(double share) { return fmt::format("{:.3g}%", 100 * share); }

}  // namespace

std::string describe_workload(const Comparison& comparison) {
  const Config& config = comparison.configs.front().config;
  const RunParams run = read_params(config, read_run_params);
  std::string text;
  if (comparison.trace) {
    const TraceSummary& trace = comparison.trace->summary;
    text = fmt::format("{} ({}) as {}: {} I/Os, {}, {} reads", comparison.workload_name, trace.format,
                       comparison.preset, trace.ios(), human_size(trace.bytes()),
                       percent(static_cast<double>(trace.reads) / static_cast<double>(trace.ios())));
  } else {
    const Distribution& size = run.generator.size;
    const std::string sizes =
        size.fixed() ? human_size(static_cast<std::uint64_t>(size.largest())) : config.text("workload.size");
    text = fmt::format("{}: {} I/Os of {}, {} reads", comparison.workload_name, run.generator.ios, sizes,
                       percent(run.generator.read_share));
  }
  if (run.replay.pace == Pace::max) return fmt::format("{}, {} in flight", text, run.replay.depth);
  text += run.replay.pace == Pace::recorded ? ", at recorded times" : ", in each stream's own order";
  return run.replay.speed == 1 ? text : fmt::format("{}, {:g} times as fast", text, run.replay.speed);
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
  if (trace == nullptr || trace->addressed_ios < trace->ios()) {
    lines.push_back(fmt::format("{}Assumed: {}, {} of them reused.",
                                trace != nullptr ? "The trace does not record buffers. " : "", layout,
                                percent(run.buffers.reuse)));
  } else if (trace->laid_out_ios < trace->ios() || run.protocol.user_space) {
    lines.push_back(fmt::format("Buffer addresses are the trace's own. Assumed: {}.", layout));
  }
  if (trace == nullptr) return lines;
  if (trace->processes > 1 && run.protocol.user_space)
    lines.push_back(
        fmt::format("Its {} processes share one client node and one registration cache.", trace->processes));
  if (trace->span == Time{} && run.replay.pace == Pace::recorded && trace->ios() > 1)
    lines.emplace_back("The trace has no clock, so every I/O arrives at once.");
  lines.insert(lines.end(), trace->notes.begin(), trace->notes.end());
  return lines;
}

}  // namespace hcasim

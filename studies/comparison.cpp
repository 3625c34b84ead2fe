#include "studies/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/params/reader.hpp"
#include "base/text.hpp"
#include "testbench/known_modes.hpp"
#include "testbench/run_params.hpp"

namespace hcasim {
namespace {

Config config_for(const ComparisonRequest& request, const std::string& name, std::span<const Override> own) {
  ConfigRequest wanted{.adapter = name,
                       .workload = request.workload,
                       .overrides = request.overrides,
                       .workload_origin = request.workload_origin};
  wanted.overrides.insert(wanted.overrides.end(), own.begin(), own.end());
  Config config = load_config(wanted);
  if (!request.trace) return config;

  const TraceSummary& summary = request.trace->summary;
  const Location trace{request.trace->input.shown_name()};
  if (!summary.pace.empty() && !config.setting("workload.pace").chosen_by_user)
    config.set("workload.pace", summary.pace, trace);
  return config;
}

/// The trace as far as one job reads it.
std::optional<RecordedWorkload> trace_for(const ComparisonRequest& request, const Config& config) {
  std::optional<RecordedWorkload> trace = request.trace;
  if (!trace) return trace;
  const auto warmup = static_cast<std::uint64_t>(config.number("workload.warmup"));
  const std::uint64_t limit = static_cast<std::uint64_t>(config.number("workload.ios")) + warmup;
  if (config.setting("workload.ios").chosen_by_user && limit < trace->summary.ios()) {
    trace->input.io_limit = limit;
    trace->summary = summarize_trace(trace->input);
  }
  if (warmup >= trace->summary.ios()) {
    throw InputError(
        config.setting("workload.warmup").origin,
        fmt::format("the warm-up leaves none of the trace's {} I/Os to measure", trace->summary.ios()));
  }
  return trace;
}

std::vector<ModeVariant> every_mode(const ComparisonRequest& request) {
  std::vector<ModeVariant> variants;
  for (const ModeInfo& mode : known_modes()) {
    const std::string name(mode.name);
    if (name != as_recorded_name) {
      variants.push_back({name, name});
    } else if (request.trace && request.trace->summary.has_registrations()) {
      variants.insert(variants.begin(), {name, name});
    }
  }
  return variants;
}

std::string percent(double share) { return fmt::format("{:.3g}%", 100 * share); }

}  // namespace

std::vector<ModeVariant> parse_mode_variants(std::string_view list, const Location& where) {
  constexpr std::size_t most_variants = 256;
  std::vector<ModeVariant> variants;
  for (const std::string& label : split(list, ',')) {
    const std::vector<std::string> parts = split(label, ':');
    ModeVariant variant{.mode = std::string(known_mode(parts.front(), where).name)};
    variant.label = variant.mode + label.substr(std::min(label.find(':'), label.size()));
    for (const std::string& part : std::span(parts).subspan(1)) {
      // A value may hold colons of its own, as a distribution does.
      if (part.find('=') == std::string::npos && !variant.overrides.empty()) {
        variant.overrides.back().assignment += ":" + part;
      } else {
        variant.overrides.push_back({part, where});
      }
    }
    if (std::any_of(variants.begin(), variants.end(),
                    [&](const ModeVariant& other) { return other.label == variant.label; })) {
      throw InputError(where, fmt::format("{} is named twice", quote(label)));
    }
    if (variants.size() == most_variants) throw InputError(where, "at most 256 modes can be compared");
    variants.push_back(std::move(variant));
  }
  return variants;
}

Comparison plan_comparison(const ComparisonRequest& request) {
  Comparison comparison{.workload_name = request.trace ? request.trace->input.shown_name() : request.workload,
                        .preset = request.workload};
  const bool all = request.modes.empty();
  for (const std::string& name : request.configs) {
    const Config common = config_for(request, name, {});
    const std::optional<RecordedWorkload> trace = trace_for(request, common);
    if (comparison.configs.empty()) comparison.trace = trace;
    comparison.configs.push_back({name, common});

    for (const ModeVariant& variant : all ? every_mode(request) : request.modes) {
      Job job{.config = common,
              .mode = variant.mode,
              .label = variant.label,
              .config_name = name,
              .trace = trace,
              .verify = request.verify};
      if (!variant.overrides.empty()) {
        job.config = config_for(request, name, variant.overrides);
        job.trace = trace_for(request, job.config);
      }
      const std::optional<std::string> why = why_mode_does_not_apply(job);
      if (!why) {
        comparison.jobs.push_back(std::move(job));
      } else if (!all) {
        throw InputError(
            {}, fmt::format("{} does not apply to {}: {}", variant.mode, comparison.workload_name, *why));
      } else if (std::none_of(comparison.skipped.begin(), comparison.skipped.end(),
                              [&](const SkippedMode& known) { return known.mode == variant.mode; })) {
        comparison.skipped.push_back({variant.mode, *why});
      }
    }
  }
  return comparison;
}

bool moved_wrong_bytes(const Comparison& comparison) {
  return std::any_of(comparison.results.begin(), comparison.results.end(), [](const RunResult& result) {
    return result.verify && result.verify->wrong_bytes != 0;
  });
}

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
    layout = fmt::format("user memory, {} fragmented", percent(config.number("os.fragmentation")));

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

#include "studies/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/params/config_file.hpp"
#include "base/text.hpp"
#include "studies/arrangement.hpp"
#include "testbench/runner/known_modes.hpp"
#include "testbench/runner/server_config.hpp"
#include "traces/input/files.hpp"

namespace hcasim {
namespace {

Config config_for(const ComparisonRequest& request, const std::string& name) {
  Config config = load_config({.adapter = name,
                               .workload = request.workload,
                               .overrides = request.overrides,
                               .workload_origin = request.workload_origin});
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
  const std::uint64_t limit = trace_ios_needed(config);
  // The request's trace may have been cut already, and too short for this job's own length or warm-up.
  const bool cut_too_short = limit > trace->input.io_limit.value_or(limit);
  if (config.setting("workload.ios").chosen_by_user && (limit < trace->summary.ios() || cut_too_short)) {
    trace->input.io_limit = limit;
    trace->summary = summarize_trace(trace->input);
  }
  const std::uint64_t ios = trace->summary.ios() * trace_copies(config);
  if (warmup != 0 && warmup >= ios) {
    throw InputError(config.setting("workload.warmup").origin,
                     fmt::format("the warm-up leaves none of the trace's {} I/Os to measure", ios));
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

/// Every value that the request gives to a parameter, in its files or its overrides, whether or not it wins.
std::vector<Setting> values_given_to(std::string_view parameter, const ComparisonRequest& request) {
  const std::shared_ptr<const Schema> schema = parameter_schema();
  std::vector<Setting> values;
  const auto consider = [&](std::string_view pattern, const Setting& setting) {
    const std::vector<std::size_t> covered = schema->matching(pattern, setting.origin);
    if (std::count(covered.begin(), covered.end(), schema->index_of(parameter, {})) != 0)
      values.push_back(setting);
  };
  const auto consider_files = [&](const std::vector<ConfigFile>& chain) {
    for (const ConfigFile& file : chain) {
      for (const ConfigFile::Entry& entry : file.entries) consider(entry.pattern, entry.setting);
    }
  };
  const auto consider_overrides = [&](std::span<const Override> overrides) {
    for (const auto& [assignment, origin] : overrides) {
      const std::size_t equals = assignment.find('=');
      if (equals == std::string::npos) throw InputError(origin, assignment, "KEY=VALUE");
      consider(trim(assignment.substr(0, equals)), {.text = assignment.substr(equals + 1), .origin = origin});
    }
  };
  for (const std::string& name : request.configs)
    consider_files(read_config_chain(name, ConfigKind::adapter, {"--config"}));
  consider_files(read_config_chain(request.workload, ConfigKind::workload, request.workload_origin));
  consider_overrides(request.overrides);
  for (const ModeVariant& variant : request.modes) consider_overrides(variant.overrides);
  return values;
}

}  // namespace

std::vector<ServerFile> server_files(const ComparisonRequest& request) {
  std::vector<ServerFile> files;
  for (const Setting& value : values_given_to("server.config", request)) {
    Config naming(parameter_schema());
    naming.put("server.config", value);
    const std::optional<std::string> name = server_adapter_of(naming);
    if (name && !is_shipped_config(*name, ConfigKind::adapter)) files.push_back({*name, value.origin});
  }
  return files;
}

std::vector<ModeVariant> parse_mode_variants(std::string_view list, const Location& where) {
  constexpr std::size_t most_variants = 256;
  std::vector<ModeVariant> variants;
  for (const std::string& label : split(list, ',')) {
    const std::vector<std::string> parts = split(label, ':');
    if (parts.front().find('=') != std::string::npos)
      throw InputError(where, label,
                       "a mode; each of its overrides follows a colon, as in fmr:KEY=VALUE:KEY=VALUE");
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
    if (variants.size() == most_variants)
      throw InputError(where, fmt::format("at most {} modes can be compared", most_variants));
    variants.push_back(std::move(variant));
  }
  return variants;
}

std::vector<std::string> parse_config_names(std::string_view list, const Location& where) {
  constexpr std::size_t most_configs = 64;
  std::vector<std::string> names = split(list, ',');
  if (names.size() > most_configs)
    throw InputError(where, fmt::format("at most {} configs can be compared", most_configs));
  for (const std::string& name : names) {
    if (std::count(names.begin(), names.end(), name) > 1)
      throw InputError(where, fmt::format("{} is named twice", quote(name)));
  }
  return names;
}

std::vector<std::string> input_files(const ComparisonRequest& request) {
  std::vector<std::string> paths =
      config_files_of(request.workload, ConfigKind::workload, request.workload_origin);
  for (const std::string& name : request.configs) {
    const std::vector<std::string> chain = config_files_of(name, ConfigKind::adapter, {"--config"});
    paths.insert(paths.end(), chain.begin(), chain.end());
  }
  for (const ServerFile& file : server_files(request)) {
    const std::vector<std::string> chain = config_files_of(file.path, ConfigKind::adapter, file.named_at);
    paths.insert(paths.end(), chain.begin(), chain.end());
  }
  if (request.trace) {
    for (const traces::TraceFile& file : traces::list_trace_files(request.trace->input))
      paths.push_back(file.path);
  }
  return paths;
}

Comparison plan_comparison(const ComparisonRequest& request) {
  Comparison comparison{.workload_name = request.trace ? request.trace->input.shown_name() : request.workload,
                        .preset = request.workload};
  const bool all = request.modes.empty();
  for (const std::string& name : request.configs) {
    const Config common = config_for(request, name);
    const std::optional<RecordedWorkload> trace = trace_for(request, common);
    if (comparison.configs.empty()) comparison.trace = trace;
    comparison.configs.push_back({name, common});

    for (const ModeVariant& variant : all ? every_mode(request) : request.modes) {
      Job job{.config = variant.overrides.empty() ? common : with_overrides(common, variant.overrides),
              .mode = variant.mode,
              .label = variant.label,
              .config_name = name,
              .trace = trace,
              .verify = request.verify};
      if (!variant.overrides.empty()) job.trace = trace_for(request, job.config);
      const std::optional<std::string> why = why_mode_does_not_apply(job);
      const bool others_may_have_it = (request.among_other_cards || request.configs.size() > 1) &&
                                      why == why_card_lacks_mode(job.config, job.mode);
      const auto is_known = [&](const SkippedMode& known) {
        return known.mode == variant.mode && known.reason == why;
      };
      if (!why) {
        comparison.jobs.push_back(std::move(job));
      } else if (!all && !others_may_have_it) {
        throw InputError(
            {}, fmt::format("{} does not apply to {}: {}", variant.mode, comparison.workload_name, *why));
      } else if (std::none_of(comparison.skipped.begin(), comparison.skipped.end(), is_known)) {
        comparison.skipped.push_back({variant.mode, *why});
      }
    }
    const bool has_jobs = !comparison.jobs.empty() && comparison.jobs.back().config_name == name;
    if (!has_jobs && !request.among_other_cards)
      throw InputError(
          {}, fmt::format("none of these modes can run on {}: {}", name, comparison.skipped.back().reason));
  }
  return comparison;
}

bool moved_wrong_bytes(const RunResult& result) { return result.verify && result.verify->wrong_bytes != 0; }

bool moved_wrong_bytes(const Comparison& comparison) {
  return std::any_of(comparison.results.begin(), comparison.results.end(),
                     [](const RunResult& result) { return moved_wrong_bytes(result); });
}

bool failed_verification(const RunResult& result) {
  return result.verify && (result.failed_ios != 0 || moved_wrong_bytes(result));
}

bool failed_verification(const Comparison& comparison) {
  return std::any_of(comparison.results.begin(), comparison.results.end(),
                     [](const RunResult& result) { return failed_verification(result); });
}

}  // namespace hcasim

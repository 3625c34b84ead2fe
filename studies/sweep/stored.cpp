#include "studies/sweep/stored.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/params/config_file.hpp"
#include "base/text.hpp"
#include "studies/sweep/axis.hpp"
#include "studies/sweep/description.hpp"

namespace hcasim {
namespace {

/// The axes stand one after another, parted by blanks. A value may hold a blank too, but an equals sign
/// follows one only in `server.set`, after a semicolon.
std::vector<SweepAxis> stored_axes(const std::string& varied, const Location& where) {
  std::vector<std::string> texts;
  for (const std::string& word : split(varied, ' ')) {
    if (texts.empty() || (word.find('=') != std::string::npos && !texts.back().ends_with(';'))) {
      texts.push_back(word);
    } else {
      texts.back() += " " + word;
    }
  }
  std::vector<SweepAxis> axes;
  axes.reserve(texts.size());
  for (const std::string& text : texts) axes.push_back(parse_axis(text, *parameter_schema(), where));
  return axes;
}

std::string stored_chip(const SweepManifest& stored, const std::string& config) {
  return entry_of(stored.identity, parameter_key("adapter.chip", config));
}

/// Today's config of the same chip and preset, from which the stored values take their basis and range.
Config shipped_counterpart(const SweepManifest& stored, const std::string& config,
                           const std::string& preset) {
  return load_config({.adapter = stored_chip(stored, config), .workload = preset});
}

/// The stored preset if it is a shipped one, or else the one whose values differ least.
std::string nearest_preset(const SweepManifest& stored, const std::string& config) {
  if (stored.description && is_shipped_config(stored.description->preset, ConfigKind::workload))
    return stored.description->preset;
  std::map<std::ptrdiff_t, std::string> by_differences;
  for (const std::string& preset : shipped_config_names(ConfigKind::workload)) {
    const Config today = shipped_counterpart(stored, config, preset);
    const std::vector<ParamSpec>& specs = today.schema().specs();
    const auto differs = [&](const ParamSpec& spec) {
      return today.text(spec.name) != entry_of(stored.identity, parameter_key(spec.name, config));
    };
    by_differences.emplace(std::count_if(specs.begin(), specs.end(), differs), preset);
  }
  return by_differences.begin()->second;
}

/// The stored values, and today's for the parameters that have been added since.
Config with_stored_values(Config config, const SweepManifest& stored, const std::string& name,
                          const Location& where) {
  for (const ParamSpec& spec : config.schema().specs()) {
    const std::string key = parameter_key(spec.name, name);
    const auto value = stored.identity.find(key);
    if (value == stored.identity.end()) continue;
    if (stored.description && stored.description->given.contains(key)) {
      config.set(spec.name, value->second, where);
    } else if (value->second != config.text(spec.name)) {
      config.put(spec.name,
                 {.text = value->second,
                  .source = "As stored with the sweep; today's default is " + config.text(spec.name),
                  .origin = where});
    }
  }
  return config;
}

Config without_later_parameters(const Config& config, const SweepManifest& stored, const std::string& name) {
  const auto schema = std::make_shared<Schema>();
  for (ParamSpec spec : config.schema().specs()) {
    spec.part_folder.clear();  // A chip would bring its traits along, and they may be later ones.
    if (stored.identity.contains(parameter_key(spec.name, name))) schema->add(spec);
  }
  Config then(schema);
  for (const ParamSpec& spec : schema->specs()) then.put(spec.name, config.setting(spec.name));
  return then;
}

/// For a manifest that has none: as much as the values tell.
SweepDescription infer_description(const SweepManifest& stored, const Comparison& first,
                                   std::span<const SweepAxis> axes) {
  SweepDescription description{.command = "hcasim sweep --reopen --out sweep"};
  if (stored.identity.contains("trace")) {
    description.workload = "a recorded trace of " + stored.identity.at("trace");
    return description;
  }
  const SweepDescription grid = describe_grid(first, [&] {
    Comparison corner = first;
    for (const SweepAxis& axis : axes) corner.configs.front().config.set(axis.key, axis.values.back(), {});
    return corner;
  });
  description.workload = grid.workload;
  description.assumptions = grid.assumptions;
  description.assumptions.push_back(fmt::format(
      "The folder does not name its workload; {} is the preset nearest to its values.", first.preset));
  return description;
}

}  // namespace

SweepResult stored_outline(const SweepManifest& stored, const Location& where) {
  const std::vector<std::string> names = parse_config_names(stored.identity.at("--config"), where);
  SweepResult sweep{.axes = stored_axes(stored.identity.at("--vary"), where),
                    .modes = split(stored.identity.at("--modes"), ',')};
  std::size_t runs = names.size() * sweep.modes.size();
  for (const SweepAxis& axis : sweep.axes) {
    runs *= axis.values.size();
    if (runs > max_sweep_runs) throw InputError(where, "it is damaged: no sweep has so large a grid");
  }

  for (const std::string& name : names) {
    if (!is_shipped_config(stored_chip(stored, name), ConfigKind::adapter))
      throw InputError(where, fmt::format("it is damaged: it names no known chip for {}", quote(name)));
  }

  const std::string preset = nearest_preset(stored, names.front());
  Comparison first{.workload_name = preset, .preset = preset};
  for (const std::string& name : names) {
    const Config config = with_stored_values(shipped_counterpart(stored, name, preset), stored, name, where);
    first.configs.push_back({name, config});
    sweep.configs.push_back({name, without_later_parameters(config, stored, name)});
  }
  const SweepDescription description =
      stored.description ? *stored.description : infer_description(stored, first, sweep.axes);
  sweep.workload = description.workload;
  sweep.assumptions = description.assumptions;
  sweep.assumptions.push_back(fmt::format("Simulated by {}.", maker_of(stored.identity)));
  sweep.command = description.command;
  sweep.terms = description.terms;
  return sweep;
}

std::string difference_in_request(const SweepManifest& stored, const SweepManifest& wanted) {
  std::vector<std::string> keys{"--vary", "--config", "trace", "--verify"};
  const SweepDescription& now = wanted.description.value();
  keys.insert(keys.end(), now.given.begin(), now.given.end());
  if (const std::optional<SweepDescription>& before = stored.description) {
    if (before->preset != now.preset)
      return fmt::format("the workload was {} and is now {}", quote(before->preset), quote(now.preset));
    keys.insert(keys.end(), before->given.begin(), before->given.end());
  }
  return first_difference(stored.identity, wanted.identity, keys);
}

std::string doubt_about_request(const SweepManifest& stored, const SweepPlan& plan,
                                const SweepManifest& wanted) {
  if (stored.description) return {};
  std::vector<std::string> keys{"--modes"};
  const NamedConfig& first = plan.reference().configs.front();
  for (const ParamSpec& spec : first.config.schema().specs()) {
    const std::string key = parameter_key(spec.name, first.name);
    const bool defines_workload = (spec.kind == ParamKind::workload || spec.name == "workload.warmup") &&
                                  first.config.setting(spec.name).basis == Basis::documented;
    if (defines_workload && stored.identity.contains(key)) keys.push_back(key);
  }
  return first_difference(stored.identity, wanted.identity, keys);
}

}  // namespace hcasim

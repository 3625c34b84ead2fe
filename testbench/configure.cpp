#include "testbench/configure.hpp"

#include <algorithm>

#include "base/params/config_file.hpp"
#include "base/text.hpp"
#include "host_driver/params.hpp"
#include "testbench/cluster/node_params.hpp"
#include "testbench/experiments/bench_params.hpp"
#include "testbench/protocol/run_params.hpp"
#include "testbench/runner/known_modes.hpp"

namespace hcasim {
namespace {

void read_every_parameter(ParamReader& p) {
  read_run_params(p);
  read_mode_params(p);
  const DriverParams driver = read_driver_params(p);
  const NodeParams node = read_node_params(p);
  read_bench_params(p);
  p.require(driver.mtu <= node.adapter.card.limits.max_mtu(), {"link.mtu", "adapter.max_mtu"},
            "the adapter has no MTU so large");
}

void check_ranges(const Config& config) {
  for (const ParamSpec& spec : config.schema().specs()) {
    const Setting& setting = config.setting(spec.name);
    if (!spec.dimension || !setting.range) continue;
    if (config.number_from(spec.name, setting.range->low) >
        config.number_from(spec.name, setting.range->high)) {
      throw InputError(setting.origin, spec.name + ": the range must give its lower end first");
    }
  }
}

}  // namespace

std::shared_ptr<const Schema> parameter_schema() {
  static std::shared_ptr<Schema> schema;
  static std::size_t modes_declared = 0;
  if (modes_declared != known_modes().size()) {
    modes_declared = known_modes().size();
    schema = std::make_shared<Schema>();
    ParamReader declaring(*schema);
    read_every_parameter(declaring);
  }
  return schema;
}

Config load_config(const ConfigRequest& request) {
  const std::vector<ConfigFile> adapter =
      read_config_chain(request.adapter, ConfigKind::adapter, request.adapter_origin);
  const std::vector<ConfigFile> workload =
      read_config_chain(request.workload, ConfigKind::workload, request.workload_origin);
  const std::vector<std::string> presets = shipped_config_names(ConfigKind::workload);
  const auto builds_on = [&](const std::string& preset) {
    return std::any_of(workload.begin(), workload.end(),
                       [&](const ConfigFile& file) { return file.shipped && file.name == preset; });
  };

  Config config(parameter_schema());
  const auto apply = [&](const std::vector<ConfigFile>& chain, bool shipped) {
    for (const ConfigFile& file : chain) {
      if (file.shipped != shipped) continue;
      for (const ConfigFile::Entry& entry : file.entries) {
        if (entry.preset.empty()) config.put(entry.pattern, entry.setting);
      }
    }
  };
  const auto apply_presets = [&](bool shipped) {
    for (const ConfigFile& file : adapter) {
      for (const ConfigFile::Entry& entry : file.entries) {
        if (file.shipped != shipped || entry.preset.empty()) continue;
        if (std::find(presets.begin(), presets.end(), entry.preset) == presets.end()) {
          throw InputError(entry.setting.origin, unknown_name("preset", entry.preset, presets));
        }
        Config unused(parameter_schema());  // A mistake is reported whichever workload runs.
        (builds_on(entry.preset) ? config : unused).put(entry.pattern, entry.setting);
      }
    }
  };
  apply(adapter, true);
  apply(workload, true);
  apply_presets(true);
  apply(adapter, false);
  apply_presets(false);
  apply(workload, false);
  for (const Override& change : request.overrides) config.assign(change.assignment, change.origin);
  validate_config(config);
  return config;
}

Config with_overrides(Config config, std::span<const Override> overrides) {
  for (const Override& change : overrides) config.assign(change.assignment, change.origin);
  ParamReader reader(config);
  read_every_parameter(reader);
  return config;
}

void validate_config(const Config& config) {
  ParamReader reader(config);
  read_every_parameter(reader);
  check_ranges(config);
}

}  // namespace hcasim

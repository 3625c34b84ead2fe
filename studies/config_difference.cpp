#include "studies/config_difference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/params/config_file.hpp"

namespace hcasim {
namespace {

bool has_same_value(const ParamSpec& spec, const Config& before, const Config& after) {
  if (before.text(spec.name) == after.text(spec.name)) return true;
  if (!spec.dimension) return false;
  return std::abs(before.number(spec.name) - after.number(spec.name)) <= 1e-12 * before.number(spec.name);
}

}  // namespace

std::vector<ChangedParameter> changed_parameters(ConfigRequest before, ConfigRequest after) {
  const std::string usual_preset = before.workload;
  const std::vector<std::string> presets = shipped_config_names(ConfigKind::workload);
  // By name, and then by preset.
  std::map<std::string, std::map<std::string, ChangedParameter>> found;
  for (const std::string& preset : presets) {
    before.workload = preset;
    after.workload = preset;
    const Config first = load_config(before);
    const Config second = load_config(after);
    for (const ParamSpec& spec : first.schema().specs()) {
      if (!has_same_value(spec, first, second))
        found[spec.name][preset] = {spec.name, first.text(spec.name), second.text(spec.name)};
    }
  }
  std::vector<ChangedParameter> changed;
  for (const auto& [name, by_preset] : found) {
    if (by_preset.size() == presets.size()) {
      changed.push_back(by_preset.at(usual_preset));
      continue;
    }
    for (const auto& [preset, parameter] : by_preset)
      changed.push_back({fmt::format("preset.{}.{}", preset, name), parameter.before, parameter.after});
  }
  return changed;
}

}  // namespace hcasim

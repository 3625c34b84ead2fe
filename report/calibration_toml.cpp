#include <fmt/core.h>
#include <toml++/toml.h>

#include <filesystem>
#include <set>
#include <sstream>

#include "base/params/config_file.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "report/check_output.hpp"
#include "report/text_table.hpp"
#include "testbench/protocol/run_params.hpp"

namespace hcasim {
namespace {

/// Stores a value under a name with dots, each of which opens a table.
template <typename Value>
void put_at_path(toml::table& root, const std::string& name, Value value) {
  std::vector<std::string> path = split(name, '.');
  const std::string last = path.back();
  path.pop_back();
  toml::table* table = &root;
  for (const std::string& part : path) table = table->emplace<toml::table>(part).first->second.as_table();
  table->insert(last, std::move(value));
}

toml::table fitted_setting(const FittedParameter& parameter, const std::string& table_path) {
  const std::string source =
      fmt::format("Fitted to {}{}", std::filesystem::path(table_path).filename().string(),
                  parameter.doubt.empty() ? "" : "; " + parameter.doubt);
  toml::table setting{{"value", parameter.after},
                      {"basis", "fitted"},
                      {"range", toml::array{parameter.range.low, parameter.range.high}},
                      {"source", decode_text(source)}};
  setting.is_inline(true);
  return setting;
}

/// The rows say nothing of any preset but their own.
std::set<std::string_view> measured_presets(const Calibration& calibration) {
  std::set<std::string_view> presets;
  for (const CheckedRow& row : calibration.after) {
    const Experiment& experiment = *row.measurement.experiment;
    if (experiment.kind == ExperimentKind::workload || !experiment.usual_mode.empty())
      presets.insert(experiment.preset);
  }
  if (presets.empty()) presets.insert(Experiment{}.preset);
  return presets;
}

}  // namespace

std::string calibration_toml(const Calibration& calibration, const std::string& base) {
  toml::table root{{"format", config_format}, {"extends", decode_text(base)}};
  const std::set<std::string_view> presets = measured_presets(calibration);
  const auto put = [&](const std::string& name, const auto& value) {
    if (!is_run_parameter(name)) return put_at_path(root, name, value);
    for (const std::string_view preset : presets)
      put_at_path(root, fmt::format("preset.{}.{}", preset, name), value);
  };
  for (const auto& [name, value] : calibration.fixed) put(name, value);
  for (const FittedParameter& parameter : calibration.parameters)
    put(parameter.name, fitted_setting(parameter, calibration.table));

  const ErrorSummary fit = summarize_errors(calibration.after, RowUse::fit);
  std::ostringstream text;
  text << fmt::format("# Written by hcasim calibrate.\n# Error of the fit rows ({}): median {}, worst {}.\n",
                      fit.rows, fine_percent_text(fit.median), fine_percent_text(fit.worst))
       << toml::toml_formatter(root, toml::format_flags::allow_unicode_strings) << '\n';
  return text.str();
}

}  // namespace hcasim

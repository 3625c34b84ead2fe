#include <fmt/core.h>

#include <filesystem>
#include <set>

#include "base/params/config_file.hpp"
#include "base/text_file.hpp"
#include "report/check_output.hpp"
#include "report/text_table.hpp"
#include "testbench/protocol/run_params.hpp"

namespace hcasim {
namespace {

std::string toml_string(const std::string& text) {
  std::string quoted = "\"";
  for (const char c : decode_text(text)) {
    const bool special = c == '"' || c == '\\' || c == '\x7F' || static_cast<unsigned char>(c) < ' ';
    quoted += special ? fmt::format("\\u{:04X}", static_cast<int>(c)) : std::string(1, c);
  }
  return quoted + '"';
}

std::string calibrated_settings(const Calibration& calibration, bool of_preset) {
  const std::string table = std::filesystem::path(calibration.table).filename();
  std::string text;
  for (const auto& [name, value] : calibration.fixed) {
    if (is_run_parameter(name) == of_preset) text += fmt::format("{} = {}\n", name, toml_string(value));
  }
  for (const FittedParameter& parameter : calibration.parameters) {
    if (is_run_parameter(parameter.name) != of_preset) continue;
    text += fmt::format(
        "{} = {{ value = {}, basis = \"fitted\", range = [{}, {}], source = {} }}\n", parameter.name,
        toml_string(parameter.after), toml_string(parameter.range.low), toml_string(parameter.range.high),
        toml_string("Fitted to " + table + (parameter.doubt.empty() ? "" : "; " + parameter.doubt)));
  }
  return text;
}

}  // namespace

std::string calibration_toml(const Calibration& calibration, const std::string& base) {
  std::string text = "# Written by hcasim calibrate.\n";
  const ErrorSummary fit = summarize_errors(calibration.after, RowUse::fit);
  text += fmt::format("# Error of the fit rows ({}): median {}, worst {}.\n", fit.rows,
                      fine_percent_text(fit.median), fine_percent_text(fit.worst));
  text += fmt::format("format = {}\nextends = {}\n", config_format, toml_string(base));
  if (const std::string general = calibrated_settings(calibration, false); !general.empty())
    text += "\n" + general;
  // The rows say nothing of any preset but their own.
  const std::string settings = calibrated_settings(calibration, true);
  if (settings.empty()) return text;
  std::set<std::string_view> presets;
  for (const CheckedRow& row : calibration.after) {
    const Experiment& experiment = *row.measurement.experiment;
    if (experiment.kind == ExperimentKind::workload || !experiment.usual_mode.empty())
      presets.insert(experiment.preset);
  }
  if (presets.empty()) presets.insert(Experiment{}.preset);
  for (const std::string_view preset : presets) text += fmt::format("\n[preset.{}]\n{}", preset, settings);
  return text;
}

}  // namespace hcasim

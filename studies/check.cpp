#include "studies/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "studies/check_causes.hpp"
#include "testbench/runner/known_modes.hpp"

namespace hcasim {
namespace {

std::vector<UncoveredCommands> find_uncovered(std::span<const CheckedRow> rows, const Predictor& predictor) {
  struct Coverage {
    const Config* config = nullptr;
    std::set<std::string_view> timed;
  };
  std::map<std::string, Coverage> by_config;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Coverage& coverage = by_config[rows[i].measurement.config];
    coverage.config = &predictor.config_of(i);
    coverage.timed.insert(rows[i].measurement.experiment->name);
  }
  std::vector<UncoveredCommands> uncovered;
  for (const auto& [name, coverage] : by_config) {
    UncoveredCommands missing{name};
    for (const Experiment& experiment : all_experiments()) {
      if (experiment.kind == ExperimentKind::command && !coverage.timed.contains(experiment.name) &&
          !why_adapter_cannot_run(experiment, *coverage.config)) {
        missing.commands.emplace_back(experiment.name);
      }
    }
    if (!missing.commands.empty()) uncovered.push_back(std::move(missing));
  }
  return uncovered;
}

}  // namespace

double CheckedRow::miss() const {
  if (!measurement.limit) return std::abs(error);
  return std::max(measurement.limit == Limit::max ? error : -error, 0.0);
}

RowGroup group_of(const Measurement& row) {
  if (row.experiment->counts_callers()) return RowGroup::registration;
  const ExperimentKind kind = row.experiment->kind;
  const bool only_copies =
      kind == ExperimentKind::workload && known_mode(row.mode, row.where).uses_message_buffers;
  const bool moves_data = kind == ExperimentKind::latency || kind == ExperimentKind::bandwidth || only_copies;
  return moves_data ? RowGroup::data_path : RowGroup::registration;
}

std::string_view name_of(RowGroup group) {
  return group == RowGroup::data_path ? "data path" : "registration";
}

ErrorSummary summarize_errors(std::span<const CheckedRow> rows, std::optional<RowUse> use,
                              std::optional<RowGroup> group) {
  ErrorSummary summary;
  std::vector<double> errors;
  for (const CheckedRow& row : rows) {
    if ((use && row.measurement.use != *use) || (group && group_of(row.measurement) != *group)) continue;
    errors.push_back(row.miss());
    summary.failed += row.pass ? 0 : 1;
  }
  if (errors.empty()) return summary;
  std::sort(errors.begin(), errors.end());
  summary.rows = errors.size();
  summary.median = (errors[(errors.size() - 1) / 2] + errors[errors.size() / 2]) / 2;
  summary.worst = errors.back();
  return summary;
}

std::vector<const CheckedRow*> worst_first(std::span<const CheckedRow> rows) {
  std::vector<const CheckedRow*> sorted;
  sorted.reserve(rows.size());
  for (const CheckedRow& row : rows) sorted.push_back(&row);
  std::stable_sort(sorted.begin(), sorted.end(), [](const CheckedRow* a, const CheckedRow* b) {
    return std::pair(!a->pass, a->miss()) > std::pair(!b->pass, b->miss());
  });
  return sorted;
}

std::vector<CheckedRow> judge_rows(std::span<const Measurement> rows, std::span<const double> predicted,
                                   std::optional<double> tolerance) {
  std::vector<CheckedRow> checked;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::optional<double> own = rows[i].tolerance;
    const double allowed =
        rows[i].limit ? own.value_or(0) : tolerance.value_or(own.value_or(default_tolerance));
    CheckedRow row{rows[i], predicted[i], rows[i].error_of(predicted[i]), allowed};
    row.pass = row.miss() <= allowed + table_rounding;
    checked.push_back(std::move(row));
  }
  return checked;
}

CheckResult check_table(const MeasurementTable& table, const RowOverrides& overrides,
                        std::optional<double> tolerance, unsigned jobs, const RunProgress& progress) {
  const Predictor predictor(table.rows, overrides);
  const std::vector<Prediction> predictions = predictor.predict_as_configured(jobs, progress);
  std::vector<double> values;
  values.reserve(predictions.size());
  for (const Prediction& prediction : predictions) values.push_back(prediction.value);
  CheckResult result{
      .table = table.name, .rows = judge_rows(table.rows, values, tolerance), .warnings = table.warnings};
  for (std::size_t i = 0; i < predictions.size(); ++i) result.rows[i].issued = predictions[i].issued;
  std::set<std::string> named;
  for (CheckedRow& row : result.rows) {
    named.insert(row.measurement.config);
    row.measurement.config = overrides.config_of(row.measurement);
  }
  if (overrides.config && named.size() > 1) {
    result.warnings.push_back(fmt::format(
        "the rows name {} configs, and --config replaces them all; --only config=NAME picks the rows of one",
        named.size()));
  }
  if (table.origin != TableOrigin::lab_tool) result.uncovered = find_uncovered(result.rows, predictor);
  if (table.origin != TableOrigin::shipped) result.causes = find_causes(result.rows);
  return result;
}

}  // namespace hcasim

#include "studies/check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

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

RowGroup group_of(const Measurement& row) {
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
    errors.push_back(std::abs(row.error));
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
    return std::pair(!a->pass, std::abs(a->error)) > std::pair(!b->pass, std::abs(b->error));
  });
  return sorted;
}

std::vector<CheckedRow> judge_rows(std::span<const Measurement> rows, std::span<const double> predicted,
                                   std::optional<double> tolerance) {
  constexpr double rounding = 1e-12;
  std::vector<CheckedRow> checked;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double error = rows[i].error_of(predicted[i]);
    const double allowed = tolerance.value_or(rows[i].tolerance.value_or(default_tolerance));
    checked.push_back({rows[i], predicted[i], error, allowed, std::abs(error) <= allowed + rounding});
  }
  return checked;
}

CheckResult check_table(const MeasurementTable& table, const RowOverrides& overrides,
                        std::optional<double> tolerance, unsigned jobs, const RunProgress& progress) {
  const Predictor predictor(table.rows, overrides);
  CheckResult result{
      .table = table.name,
      .rows = judge_rows(table.rows, predictor.predict(1, {}, jobs, progress).front(), tolerance),
      .warnings = table.warnings};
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
  result.uncovered = find_uncovered(result.rows, predictor);
  return result;
}

}  // namespace hcasim

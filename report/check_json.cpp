#include <nlohmann/json.hpp>

#include "report/check_output.hpp"
#include "testbench/results/result_json.hpp"

namespace hcasim {
namespace {

Json measurement_json(const Measurement& row) {
  return {{"config", row.config},
          {"experiment", row.experiment->name},
          {"mode", row.mode.empty() ? Json{} : Json(row.mode)},
          {"size", row.size ? Json(*row.size) : Json{}},
          {"depth", row.depth ? Json(*row.depth) : Json{}},
          {"set", row.set},
          {"phase", row.phase ? Json(name_of(*row.phase)) : Json{}},
          {"statistic", name_of(row.statistic)},
          {"unit", row.unit.name},
          {"limit", row.limit ? Json(name_of(*row.limit)) : Json{}}};
}

Json checked_rows_json(std::span<const CheckedRow> rows) {
  Json list = Json::array();
  for (const CheckedRow& row : rows) {
    Json entry = measurement_json(row.measurement);
    entry.update({{"expected", row.measurement.value},
                  {"predicted", row.predicted},
                  {"error", row.error},
                  {"tolerance", row.tolerance},
                  {"pass", row.pass},
                  {"use", name_of(row.measurement.use)},
                  {"source", row.measurement.source},
                  {"line", row.measurement.where.line}});
    list.push_back(std::move(entry));
  }
  return list;
}

Json error_summary_json(const ErrorSummary& summary) {
  if (summary.rows == 0) return {};
  return {{"rows", summary.rows},
          {"failed", summary.failed},
          {"median", summary.median},
          {"worst", summary.worst}};
}

/// Null where there are no such rows.
Json errors_json(std::span<const CheckedRow> rows) {
  Json errors;
  for (const RowUse use : {RowUse::fit, RowUse::check}) {
    Json& entry = errors[std::string(name_of(use))] = error_summary_json(summarize_errors(rows, use));
    if (entry.is_null()) continue;
    entry["data_path"] = error_summary_json(summarize_errors(rows, use, RowGroup::data_path));
    entry["registration"] = error_summary_json(summarize_errors(rows, use, RowGroup::registration));
  }
  return errors;
}

Json causes_json(const CheckResult& result) {
  Json causes = Json::array();
  for (const FailureCause& cause : result.causes)
    causes.push_back({{"cause", cause.title}, {"config", cause.config}, {"rows", cause.rows}});
  return causes;
}

Json number_or_null(std::optional<double> number) { return number ? Json(*number) : Json{}; }

}  // namespace

std::string check_json(const CheckResult& result, std::optional<std::size_t> updated) {
  Json uncovered = Json::object();
  for (const UncoveredCommands& entry : result.uncovered) uncovered[entry.config] = entry.commands;
  return json_document({{"table", result.table},
                        {"pass", result.passed()},
                        {"errors", errors_json(result.rows)},
                        {"causes", causes_json(result)},
                        {"updated", updated ? Json(*updated) : Json{}},
                        {"uncovered", uncovered},
                        {"warnings", result.warnings},
                        {"rows", checked_rows_json(result.rows)}});
}

std::string difference_json(const Difference& difference) {
  Json rows = Json::array();
  for (const MovedRow& row : difference.rows) {
    rows.emplace_back(measurement_json(row.measurement))
        .update({{"before", number_or_null(row.before)},
                 {"after", number_or_null(row.after)},
                 {"change", number_or_null(row.change())}});
  }
  Json parameters = Json::array();
  for (const ChangedParameter& parameter : difference.parameters) {
    parameters.push_back({{"name", parameter.name},
                          {"before", parameter.before},
                          {"after", parameter.after},
                          {"config", parameter.config.empty() ? Json{} : Json(parameter.config)}});
  }
  return json_document({{"before", difference.before},
                        {"after", difference.after},
                        {"rows_compared", difference.rows_compared},
                        {"warnings", difference.warnings},
                        {"parameters", parameters},
                        {"rows", rows}});
}

std::string bench_json(std::span<const Measurement> rows) {
  Json list = Json::array();
  for (const Measurement& row : rows) list.emplace_back(measurement_json(row))["value"] = row.value;
  return json_document({{"rows", list}});
}

std::string calibration_json(const Calibration& calibration) {
  Json parameters = Json::array();
  for (const FittedParameter& parameter : calibration.parameters) {
    parameters.push_back({{"name", parameter.name},
                          {"before", parameter.before},
                          {"after", parameter.after},
                          {"range", Json::array({parameter.range.low, parameter.range.high})},
                          {"doubt", parameter.doubt.empty() ? Json{} : Json(parameter.doubt)}});
  }
  return json_document({{"table", calibration.table},
                        {"base", calibration.base},
                        {"parameters", parameters},
                        {"before", errors_json(calibration.before)},
                        {"after", errors_json(calibration.after)},
                        {"warnings", calibration.warnings},
                        {"rows", checked_rows_json(calibration.after)}});
}

}  // namespace hcasim

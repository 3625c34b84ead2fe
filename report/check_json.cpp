#include <nlohmann/json.hpp>

#include "base/version.hpp"
#include "report/check_output.hpp"
#include "report/comparison_json.hpp"

namespace hcasim {
namespace {

using TableJson = nlohmann::ordered_json;

std::string table_document(const TableJson& fields) {
  TableJson document{{"schema", json_schema}, {"version", version()}};
  document.update(fields);
  return document.dump(2, ' ', false, TableJson::error_handler_t::replace) + "\n";
}

TableJson measurement_json(const Measurement& row) {
  return {{"config", row.config},
          {"experiment", row.experiment->name},
          {"mode", row.mode.empty() ? TableJson{} : TableJson(row.mode)},
          {"size", row.size ? TableJson(*row.size) : TableJson{}},
          {"depth", row.depth ? TableJson(*row.depth) : TableJson{}},
          {"set", row.set},
          {"phase", row.phase ? TableJson(name_of(*row.phase)) : TableJson{}},
          {"statistic", name_of(row.statistic)},
          {"unit", row.unit.name}};
}

TableJson checked_rows_json(std::span<const CheckedRow> rows) {
  TableJson list = TableJson::array();
  for (const CheckedRow& row : rows) {
    TableJson entry = measurement_json(row.measurement);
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

TableJson error_summary_json(const ErrorSummary& summary) {
  if (summary.rows == 0) return {};
  return {{"rows", summary.rows},
          {"failed", summary.failed},
          {"median", summary.median},
          {"worst", summary.worst}};
}

/// Null where there are no such rows.
TableJson errors_json(std::span<const CheckedRow> rows) {
  TableJson errors;
  for (const RowUse use : {RowUse::fit, RowUse::check}) {
    TableJson& entry = errors[std::string(name_of(use))] = error_summary_json(summarize_errors(rows, use));
    if (entry.is_null()) continue;
    entry["data_path"] = error_summary_json(summarize_errors(rows, use, RowGroup::data_path));
    entry["registration"] = error_summary_json(summarize_errors(rows, use, RowGroup::registration));
  }
  return errors;
}

}  // namespace

std::string check_json(const CheckResult& result) {
  TableJson uncovered = TableJson::object();
  for (const UncoveredCommands& entry : result.uncovered) uncovered[entry.config] = entry.commands;
  return table_document({{"table", result.table},
                         {"pass", result.passed()},
                         {"errors", errors_json(result.rows)},
                         {"uncovered", uncovered},
                         {"warnings", result.warnings},
                         {"rows", checked_rows_json(result.rows)}});
}

std::string bench_json(std::span<const Measurement> rows) {
  TableJson list = TableJson::array();
  for (const Measurement& row : rows) list.emplace_back(measurement_json(row))["value"] = row.value;
  return table_document({{"rows", list}});
}

std::string calibration_json(const Calibration& calibration) {
  TableJson parameters = TableJson::array();
  for (const FittedParameter& parameter : calibration.parameters) {
    parameters.push_back({{"name", parameter.name},
                          {"before", parameter.before},
                          {"after", parameter.after},
                          {"range", TableJson::array({parameter.range.low, parameter.range.high})},
                          {"doubt", parameter.doubt.empty() ? TableJson{} : TableJson(parameter.doubt)}});
  }
  return table_document({{"table", calibration.table},
                         {"base", calibration.base},
                         {"parameters", parameters},
                         {"before", errors_json(calibration.before)},
                         {"after", errors_json(calibration.after)},
                         {"warnings", calibration.warnings},
                         {"rows", checked_rows_json(calibration.after)}});
}

}  // namespace hcasim

#include <fmt/core.h>

#include "base/text.hpp"
#include "report/check_wording.hpp"
#include "report/html/charts.hpp"
#include "report/html/page.hpp"
#include "report/html/reports.hpp"
#include "report/text_table.hpp"
#include "testbench/runner/known_modes.hpp"

namespace hcasim {
namespace html {
namespace {

std::string row_name(const CheckedRow& row) {
  const Measurement& measured = row.measurement;
  const bool what_if = !measured.mode.empty() && known_mode(measured.mode, {}).is_what_if();
  return fmt::format("{}: {}{}", measured.config, measured.label(), what_if ? " (what-if)" : "");
}

std::vector<std::string> check_finding(const CheckResult& check) {
  const ErrorSummary all = summarize_errors(check.rows);
  const CheckedRow& worst = *worst_first(check.rows).front();
  std::vector<std::string> sentences{
      all.failed != 0 ? fmt::format("{} of {} rows {} outside tolerance.", all.failed, all.rows,
                                    all.failed == 1 ? "is" : "are")
      : all.rows == 1 ? std::string("The one row is within tolerance.")
                      : fmt::format("All {} rows are within tolerance.", all.rows),
      fmt::format("The median error is {}", fine_percent_text(all.median))};
  const ErrorSummary held_out = summarize_errors(check.rows, RowUse::check);
  const bool mixed = held_out.rows != 0 && held_out.rows != all.rows;
  sentences.back() +=
      mixed ? fmt::format(", and {} in the rows held out from fitting.", fine_percent_text(held_out.median))
            : ".";
  if (worst.miss() != 0) {
    sentences.back() += fmt::format(" The {} is {}, for {}.", all.failed != 0 ? "worst miss" : "largest",
                                    change_text(worst.error), row_name(worst));
  }
  return sentences;
}

Markup agreement_plot(const CheckResult& check, bool rates) {
  const std::string unit = rates ? "MB/s" : "µs";
  Plot plot{Plot::Kind::agreement, {"Measured (" + unit + ")", true}, {"Predicted (" + unit + ")", true}};
  plot.height = 380;
  for (const CheckedRow& row : check.rows) {
    const Measurement& measured = row.measurement;
    if (measured.limit || measured.unit.is_rate != rates || measured.value <= 0 || row.predicted <= 0)
      continue;
    const PlotPoint point{measured.value * measured.unit.factor, row.predicted * measured.unit.factor};
    const std::size_t kind = (row.pass ? 0 : 2) + (measured.use == RowUse::fit ? 0 : 1);
    while (plot.series.size() <= kind)
      plot.series.push_back({"", plot.series.size() < 2 ? accent : alarm, plot.series.size() % 2 == 0});
    plot.series[kind].points.push_back({point.x, point.y, row_name(row) + ", " + change_text(row.error)});
  }
  return plot.series.empty() ? Markup() : figure(rates ? "Rates" : "Times", plot);
}

Markup agreement_section(const CheckResult& check) {
  Table summary("llrrrr",
                {"Rows about", "Use", "Rows", "Outside tolerance", "Median error", "Largest error"});
  for (const RowGroup group : {RowGroup::data_path, RowGroup::registration}) {
    for (const RowUse use : {RowUse::fit, RowUse::check}) {
      const ErrorSummary errors = summarize_errors(check.rows, use, group);
      if (errors.rows == 0) continue;
      summary.add({std::string(name_of(group)), std::string(name_of(use)), std::to_string(errors.rows),
                   std::to_string(errors.failed), fine_percent_text(errors.median),
                   fine_percent_text(errors.worst)});
    }
  }
  const Markup legend = box("legend", keyed(accent, "within tolerance") + keyed(alarm, "outside tolerance") +
                                          element("span", "○ fit: may have been fitted to") +
                                          element("span", "● check: held out"));
  return section(
      "Predicted against measured",
      legend + box("pair", agreement_plot(check, false) + agreement_plot(check, true)) + summary.markup());
}

Markup causes_section(const CheckResult& check) {
  if (check.causes.empty()) return {};
  Table table("w", {"Cause"});
  for (const FailureGroup& group : failure_groups(check)) table.add({group.heading});
  return section("Failures by cause", table.markup());
}

Markup errors_section(const CheckResult& check) {
  constexpr std::size_t most_bars = 20;
  RowChart chart{.axis = {"Prediction above the measurement (%)"}};
  for (const CheckedRow* row : worst_first(check.rows)) {
    if (row->miss() == 0 || chart.rows.size() == most_bars) break;
    chart.rows.push_back(
        {row_name(*row), row->pass ? accent : alarm, false, {100 * row->error}, change_text(row->error)});
  }
  return section("Largest errors", chart.rows.empty() ? Markup() : figure({}, chart));
}

Markup rows_section(const CheckResult& check) {
  Table table("wlrrlrrlw",
              {"Row", "Use", "Measured", "Predicted", "Unit", "Error", "Tolerance", "Result", "Source"});
  for (const CheckedRow& row : check.rows) {
    const Measurement& measured = row.measurement;
    Markup name = element("span", row_name(row), {{"class", "strong"}});
    for (const std::string& setting : measured.set) name += " " + element("code", setting);
    table.add({name, std::string(name_of(measured.use)),
               fmt::format("{}{:g}", measured.limit_sign(), measured.value), rounded_number(row.predicted),
               std::string(measured.unit.name), change_text(row.error),
               fmt::format("{:g}%", 100 * row.tolerance), row.pass ? "pass" : "FAIL", measured.source},
              row.pass ? "" : "bad");
  }
  return section("Every row", table.markup());
}

std::vector<std::string> check_notes(const CheckResult& check) {
  std::vector<std::string> notes{
      "Agreement with a fit row shows only that the model can be made to match it. The check rows test its "
      "predictions."};
  for (const auto& [config, commands] : check.uncovered)
    notes.push_back(fmt::format("On {}, no row times {}.", config, join(commands, ", ")));
  notes.insert(notes.end(), check.warnings.begin(), check.warnings.end());
  return notes;
}

}  // namespace
}  // namespace html

std::string check_page(const CheckResult& check, const std::string& command) {
  invariant(!check.rows.empty(), "a check has no rows");
  return html::render({.title = "The model against measurements",
                       .subtitle = "Table: " + check.table,
                       .finding = html::check_finding(check),
                       .bad_news = !check.passed(),
                       .body = html::causes_section(check) + html::agreement_section(check) +
                               html::errors_section(check) + html::rows_section(check) +
                               html::assumptions_section(html::check_notes(check), {}),
                       .command = command});
}

}  // namespace hcasim

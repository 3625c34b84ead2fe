#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/output_options.hpp"
#include "cli/progress_line.hpp"
#include "cli/study_options.hpp"
#include "cli/table_options.hpp"
#include "report/check_output.hpp"
#include "report/html/reports.hpp"
#include "studies/measurement_cells.hpp"
#include "studies/table_update.hpp"

namespace hcasim {
namespace {

void declare_check(OptionSet& options) {
  options.value("tolerance", "5%",
                "Error allowed in every row but a budget (default: the row's own, else 1%)");
  options.flag("update", "Accept the model's values into the rows that fail; budgets and all else stay");
  options.value("markdown", "FILE", "Write the failures by cause as Markdown, for a pull request");
  options.value("junit", "FILE", "Write a JUnit report, for CI");
  declare_report_option(options);
  options.flag("all", "Show every row of a long table");
  declare_table_options(options);
}

std::size_t missed_budgets(const CheckResult& result) {
  return static_cast<std::size_t>(
      std::count_if(result.rows.begin(), result.rows.end(),
                    [](const CheckedRow& row) { return !row.pass && row.measurement.limit; }));
}

std::string update_text(const CheckResult& result, std::size_t updated) {
  const std::string done = fmt::format("Values updated in {}: {}.", result.table, updated);
  if (missed_budgets(result) == 0) return done + (updated != 0 ? " The table now passes.\n" : "\n");
  return fmt::format("{} Budgets that are left as they are, and still fail: {}.\n", done,
                     missed_budgets(result));
}

/// Warnings of what went into updated values, and is not in the table.
std::vector<std::string> unrecorded_overrides(const MeasurementTable& table, const RowOverrides& overrides) {
  const auto names_another_config = [&](const Measurement& row) {
    return overrides.config_of(row) != RowOverrides{}.config_of(row);
  };
  std::vector<std::string> warnings;
  if (std::any_of(table.rows.begin(), table.rows.end(), names_another_config))
    warnings.emplace_back(
        "the new values hold only with the same --config, unless you name it in the table's config column");
  if (!overrides.set.empty())
    warnings.emplace_back("the new values hold only with the same --set, which the table does not record");
  return warnings;
}

void write_report(std::optional<OutputFile>& file, const std::function<std::string()>& text) {
  if (!file) return;
  file->write(text());
  file->commit();
}

ExitStatus run_check(const Arguments& arguments) {
  const unsigned jobs = jobs_from(arguments);
  std::optional<double> tolerance;
  if (const std::optional<std::string> given = arguments.value("tolerance"))
    tolerance = parse_tolerance(*given, {"--tolerance"});
  const MeasurementTable table = table_from(arguments);
  const RowOverrides overrides = row_overrides_from(arguments);
  check_outputs(arguments, {"junit", "markdown", "report"}, input_files(table, overrides));
  std::optional<OutputFile> junit = open_output(arguments, "junit");
  std::optional<OutputFile> page = open_output(arguments, "report");
  std::optional<OutputFile> markdown = open_output(arguments, "markdown");
  std::optional<TableUpdate> update;
  if (arguments.has("update")) update.emplace(table);

  ProgressLine progress;
  const CheckResult result = check_table(table, overrides, tolerance, jobs, progress.stage("simulations"));
  write_report(junit, [&] { return check_junit(result); });
  write_report(markdown, [&] { return check_markdown(result); });
  write_report(page, [&] { return check_page(result, reproducing_command(arguments)); });
  print_warnings(result.warnings);

  std::optional<std::size_t> updated;
  if (update) updated = update->accept(result);
  if (updated.value_or(0) != 0) print_warnings(unrecorded_overrides(table, overrides));
  if (arguments.has("json")) {
    print_output(check_json(result, updated));
  } else {
    print_output(check_text(result, arguments.has("all")) + (updated ? update_text(result, *updated) : ""));
  }
  const bool passes_now = update ? missed_budgets(result) == 0 : result.passed();
  return passes_now ? ExitStatus::done : ExitStatus::check_failed;
}

}  // namespace

Subcommand check_command() {
  return {"check",
          7,
          "TABLE|published|later [OPTIONS]",
          "Hold the model against a saved baseline, measurements of real hardware, or perftest's output",
          "hcasim check baseline.csv --config my-chip.toml --junit latencies.xml",
          declare_check,
          run_check};
}

}  // namespace hcasim

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/output_options.hpp"
#include "cli/progress_line.hpp"
#include "cli/study_options.hpp"
#include "cli/table_options.hpp"
#include "report/check_output.hpp"
#include "report/html/reports.hpp"
#include "studies/measurement_cells.hpp"

namespace hcasim {
namespace {

void declare_check(OptionSet& options) {
  options.value("tolerance", "5%", "Error allowed in every row (default: the row's own, else 1%)");
  options.value("junit", "FILE", "Write a JUnit report, for CI");
  declare_report_option(options);
  options.flag("all", "Show every row of a long table");
  declare_table_options(options);
}

ExitStatus run_check(const Arguments& arguments) {
  const unsigned jobs = jobs_from(arguments);
  std::optional<double> tolerance;
  if (const std::optional<std::string> given = arguments.value("tolerance"))
    tolerance = parse_tolerance(*given, {"--tolerance"});
  const MeasurementTable table = table_from(arguments);
  const RowOverrides overrides = row_overrides_from(arguments);
  check_outputs(arguments, {"junit", "report"}, input_files(table, overrides));
  std::optional<OutputFile> junit = open_output(arguments, "junit");
  std::optional<OutputFile> page = open_output(arguments, "report");

  ProgressLine progress;
  const CheckResult result = check_table(table, overrides, tolerance, jobs, progress.stage("simulations"));
  if (junit) {
    junit->write(check_junit(result));
    junit->commit();
  }
  if (page) {
    page->write(check_page(result, reproducing_command(arguments)));
    page->commit();
  }
  print_warnings(result.warnings);
  print_output(arguments.has("json") ? check_json(result) : check_text(result, arguments.has("all")));
  return result.passed() ? ExitStatus::done : ExitStatus::check_failed;
}

}  // namespace

Subcommand check_command() {
  return {"check",
          7,
          "TABLE|published|later [OPTIONS]",
          "Hold the model against a measurement table: a saved baseline, or real hardware",
          "hcasim check baseline.csv --config my-chip.toml --junit latencies.xml",
          declare_check,
          run_check};
}

}  // namespace hcasim

#include <fmt/core.h>

#include <array>

#include "base/output_file.hpp"
#include "cli/command.hpp"
#include "cli/progress_line.hpp"
#include "cli/study_options.hpp"
#include "cli/table_options.hpp"
#include "report/check_output.hpp"
#include "report/html/reports.hpp"

namespace hcasim {
namespace {

void declare_check(OptionSet& options) {
  options.value("tolerance", "5%", "Error allowed in every row (default: the row's own, else 1%)");
  options.value("junit", "FILE", "Write a JUnit report, for CI");
  options.value("report", "FILE.html", "Write a web page");
  options.flag("all", "Show every row of a long table");
  declare_table_options(options);
}

ExitStatus run_check(const Arguments& arguments) {
  const unsigned jobs = jobs_from(arguments);
  std::optional<double> tolerance;
  if (const std::optional<std::string> given = arguments.value("tolerance"))
    tolerance = parse_tolerance(*given, {"--tolerance"});
  const MeasurementTable table = table_from(arguments);
  const auto open = [&](const std::string& option, std::optional<OutputFile>& file) {
    refuse_output_over(arguments, option, std::array{table.name, arguments.value("config").value_or("")});
    if (const std::optional<std::string> path = arguments.value(option)) file.emplace(*path);
  };
  std::optional<OutputFile> junit;
  open("junit", junit);
  std::optional<OutputFile> page;
  open("report", page);

  const CheckResult result = [&] {
    ProgressLine progress("simulations");
    return check_table(table, row_overrides_from(arguments), tolerance, jobs,
                       [&](std::size_t done, std::size_t total) { progress.show(done, total); });
  }();
  if (junit) {
    junit->write(check_junit(result));
    junit->commit();
  }
  if (page) {
    page->write(check_page(result, reproducing_command(arguments)));
    page->commit();
  }
  print_table_warnings(result.warnings);
  fmt::print("{}", arguments.has("json") ? check_json(result) : check_text(result, arguments.has("all")));
  return result.passed() ? ExitStatus::done : ExitStatus::check_failed;
}

}  // namespace

Subcommand check_command() {
  return {"check",
          7,
          "TABLE|published [OPTIONS]",
          "Hold the model against a measurement table: a saved baseline, or real hardware",
          "hcasim check baseline.csv --config my-chip.toml --junit latencies.xml",
          declare_check,
          run_check};
}

}  // namespace hcasim

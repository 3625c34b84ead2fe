#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/progress_line.hpp"
#include "cli/study_options.hpp"
#include "report/check_output.hpp"
#include "studies/measurement_cells.hpp"

namespace hcasim {
namespace {

void declare_diff(OptionSet& options) {
  options.operands(2);
  options.value("tolerance", "5%", "Leave out the rows that moved by no more than this (default: 0)");
  options.repeatable("only", "COLUMN=A,B", "Only the rows with that config, experiment, mode, use or source");
  options.flag("all", "Show every row that moved");
  options.flag("json", "Print JSON");
  declare_jobs_option(options);
}

ExitStatus run_diff(const Arguments& arguments) {
  const std::vector<std::string>& operands = arguments.operands();
  if (operands.size() != 2)
    throw InputError({}, "diff needs two tables or two configs; see 'hcasim diff --help'");
  check_standard_output();
  ProgressLine progress;
  const Difference difference = find_difference(
      {.before = operands[0],
       .after = operands[1],
       .filters = arguments.values("only"),
       .tolerance = parse_tolerance(arguments.value("tolerance").value_or("0"), {"--tolerance"}),
       .jobs = jobs_from(arguments),
       .progress = progress.stage("simulations")});
  print_warnings(difference.warnings);
  print_output(arguments.has("json") ? difference_json(difference)
                                     : difference_text(difference, arguments.has("all")));
  return difference.empty() ? ExitStatus::done : ExitStatus::check_failed;
}

}  // namespace

Subcommand diff_command() {
  return {.name = "diff",
          .rank = 9,
          .usage = "A B [OPTIONS]",
          .summary = "Show what moved between two measurement tables, or between two configs",
          .example = "hcasim diff arbel my-chip.toml",
          .declare = declare_diff,
          .run = run_diff};
}

}  // namespace hcasim

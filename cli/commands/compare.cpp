#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/output_options.hpp"
#include "cli/progress_line.hpp"
#include "cli/study_options.hpp"
#include "report/comparison_json.hpp"
#include "report/comparison_text.hpp"
#include "report/html/reports.hpp"
#include "report/uncertainty_text.hpp"
#include "studies/comparison_study.hpp"

namespace hcasim {
namespace {

void declare_compare(OptionSet& options) {
  declare_modes_option(options);
  options.value("require", "TERMS",
                "Your own terms for the verdict, as in 'linger_us_max=0,excess_bytes_max<4KiB'");
  options.value("robustness", "N",
                "Run again with N draws of the uncertain parameters, and show which orderings hold");
  options.flag("sensitivity",
               "Rank the costs and sizes by what each mode gains from halving or doubling them");
  declare_ranges_option(options);
  options.flag("json", "Print JSON");
  declare_report_option(options);
  declare_jobs_option(options);
  declare_workload_options(options, true);
}

std::string study_text(const ComparisonStudy& study) {
  const std::span<const RunResult> results = study.comparison.results;
  const std::string robustness = study.robustness ? robustness_text(*study.robustness, results) : "";
  return comparison_text(study.comparison, study.verdicts,
                         robustness + sensitivity_text(study.sensitivity, results));
}

ExitStatus run_compare(const Arguments& arguments) {
  const StudyOptions options{.requirements = requirements_from(arguments),
                             .ranges = !arguments.has("no-ranges"),
                             .draws = arguments.count("robustness", max_draws),
                             .sensitivity = arguments.has("sensitivity"),
                             .parallel = jobs_from(arguments)};
  const ComparisonRequest request = comparison_request_from(arguments);
  check_study(request, options);
  check_outputs(arguments, {"report"}, input_files(request));
  std::optional<OutputFile> page = open_output(arguments, "report");

  ProgressLine progress;
  const ComparisonStudy study(plan_comparison(request), options, progress.stages());
  if (page) {
    page->write(comparison_page({.comparison = study.comparison,
                                 .verdicts = study.verdicts,
                                 .robustness = study.robustness ? &*study.robustness : nullptr,
                                 .sensitivities = study.sensitivity,
                                 .command = reproducing_command(arguments)}));
    page->commit();
  }
  print_output(arguments.has("json")
                   ? comparison_json(study.comparison, study.verdicts, study.robustness, study.sensitivity)
                   : study_text(study));
  return failed_verification(study.comparison) ? ExitStatus::check_failed : ExitStatus::done;
}

}  // namespace

Subcommand compare_command() {
  return {"compare",
          0,
          "[WORKLOAD] [OPTIONS]",
          "Run one workload (a preset, a TOML file or a trace) under each registration mode",
          "hcasim compare nfs --config arbel --modes fmr,fmr_pool,mw --size 128KiB",
          declare_compare,
          run_compare};
}

}  // namespace hcasim

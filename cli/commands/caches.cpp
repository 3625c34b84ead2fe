#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/output_options.hpp"
#include "cli/progress_line.hpp"
#include "cli/study_options.hpp"
#include "report/comparison_json.hpp"
#include "report/comparison_text.hpp"
#include "report/html/reports.hpp"
#include "studies/comparison_study.hpp"

namespace hcasim {
namespace {

void declare_caches(OptionSet& options) {
  declare_mode_option(options);
  options.flag("json", "Print JSON");
  declare_report_option(options);
  declare_workload_options(options, false);
}

ExitStatus run_caches(const Arguments& arguments) {
  const ComparisonRequest request = single_run_request_from(arguments, "caches");
  check_outputs(arguments, {"report"}, input_files(request));
  std::optional<OutputFile> page = open_output(arguments, "report");

  Comparison planned = plan_comparison(request);
  planned.jobs.front().cache_curves = true;
  ProgressLine progress;
  const ComparisonStudy study(std::move(planned), {.ranges = false, .parallel = 1}, progress.stages());
  const Comparison& comparison = study.comparison;
  if (page) {
    page->write(caches_page(comparison, reproducing_command(arguments)));
    page->commit();
  }
  print_output(arguments.has("json") ? caches_json(comparison) : caches_text(comparison));
  return failed_verification(comparison) ? ExitStatus::check_failed : ExitStatus::done;
}

}  // namespace

Subcommand caches_command() {
  return {"caches",
          2,
          "[WORKLOAD] --mode MODE [OPTIONS]",
          "Misses against size for every cache, from one run",
          "hcasim caches nfs --mode fmr_pool --clients 16 --report caches.html",
          declare_caches,
          run_caches};
}

}  // namespace hcasim

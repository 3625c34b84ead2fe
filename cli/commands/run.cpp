#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/output_options.hpp"
#include "cli/progress_line.hpp"
#include "cli/study_options.hpp"
#include "cli/timeline_options.hpp"
#include "report/comparison_json.hpp"
#include "report/comparison_text.hpp"
#include "report/html/reports.hpp"
#include "studies/arrangement.hpp"
#include "studies/comparison_study.hpp"

namespace hcasim {
namespace {

void declare_run(OptionSet& options) {
  declare_mode_option(options);
  declare_ranges_option(options);
  options.flag("json", "Print JSON");
  declare_report_option(options);
  declare_timeline_options(options);
  declare_jobs_option(options);
  declare_workload_options(options, false);
}

ExitStatus run_one_mode(const Arguments& arguments) {
  StudyOptions options{.ranges = !arguments.has("no-ranges"), .parallel = jobs_from(arguments)};
  const TimelineRequest timeline = timeline_request_from(arguments);
  const ComparisonRequest request = single_run_request_from(arguments, "run");
  check_outputs(arguments, {"timeline", "report"}, input_files(request));
  std::optional<OutputFile> page = open_output(arguments, "report");

  Comparison planned = plan_comparison(request);
  options.make_recorder = timeline_recorder_for(timeline, node_names(planned.jobs.front()));

  ProgressLine progress;
  const ComparisonStudy study(std::move(planned), options, progress.stages());
  const Comparison& comparison = study.comparison;
  if (page) {
    page->write(comparison_page({.comparison = comparison, .command = reproducing_command(arguments)}));
    page->commit();
  }
  print_output(arguments.has("json") ? comparison_json(comparison, {}) : run_text(comparison));
  return failed_verification(comparison) ? ExitStatus::check_failed : ExitStatus::done;
}

}  // namespace

Subcommand run_command() {
  return {"run",
          1,
          "[WORKLOAD] --mode MODE [OPTIONS]",
          "Run one workload under one mode, in detail",
          "hcasim run nfs --mode fmr --ios 200 --timeline fmr.json",
          declare_run,
          run_one_mode};
}

}  // namespace hcasim

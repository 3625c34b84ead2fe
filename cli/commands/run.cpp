#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/study_options.hpp"
#include "cli/timeline_options.hpp"
#include "report/comparison_json.hpp"
#include "report/comparison_text.hpp"
#include "report/html/reports.hpp"

namespace hcasim {
namespace {

void declare_run(OptionSet& options) {
  options.value("mode", "MODE", "The registration mode; see 'hcasim list modes'");
  options.flag("json", "Print JSON");
  declare_report_option(options);
  declare_timeline_options(options);
  declare_jobs_option(options);
  declare_workload_options(options, false);
}

ExitStatus run_one_mode(const Arguments& arguments) {
  if (!arguments.has("mode"))
    throw InputError({},
                     "run needs --mode; see 'hcasim list modes', or use 'hcasim compare' for all of them");
  jobs_from(arguments);
  const auto make_recorder = timeline_recorder_from(arguments);
  Comparison comparison = plan_comparison(comparison_request_from(arguments));
  if (comparison.jobs.size() != 1)
    throw InputError({}, "run takes one mode and one config; 'hcasim compare' takes several");
  std::optional<OutputFile> page = open_report(arguments);
  comparison.jobs.front().make_recorder = make_recorder;
  comparison.results = {run_job(comparison.jobs.front())};
  if (page) {
    page->write(comparison_page({.comparison = comparison, .command = reproducing_command(arguments)}));
    page->commit();
  }
  fmt::print("{}", arguments.has("json") ? comparison_json(comparison, {}) : run_text(comparison));
  return moved_wrong_bytes(comparison) ? ExitStatus::check_failed : ExitStatus::done;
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

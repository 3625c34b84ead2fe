#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/output_options.hpp"
#include "cli/progress_line.hpp"
#include "cli/study_options.hpp"
#include "report/comparison_json.hpp"
#include "report/comparison_text.hpp"
#include "report/html/reports.hpp"
#include "report/uncertainty_text.hpp"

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
  options.flag("json", "Print JSON");
  declare_report_option(options);
  declare_jobs_option(options);
  declare_workload_options(options, true);
}

ExitStatus run_compare(const Arguments& arguments) {
  const unsigned parallel = jobs_from(arguments);
  const std::vector<Requirement> requirements = requirements_from(arguments);
  const std::optional<std::uint32_t> draws = arguments.count("robustness", max_draws);
  const ComparisonRequest request = comparison_request_from(arguments);
  if ((draws || arguments.has("sensitivity")) && request.configs.size() > 1)
    throw InputError({"--config"}, "--robustness and --sensitivity take one config at a time");
  check_outputs(arguments, {"report"}, input_files(request));
  std::optional<OutputFile> page = open_output(arguments, "report");

  Comparison comparison = plan_comparison(request);
  ProgressLine progress;
  const StudyProgress stage = [&](std::string_view what) { return progress.stage(what); };
  const RunProgress show = stage("modes");
  comparison.results =
      run_jobs(comparison.jobs, parallel, [&](std::size_t done) { show(done, comparison.jobs.size()); });
  std::optional<Robustness> robustness;
  if (draws) robustness = study_robustness(comparison, *draws, parallel, stage);
  std::vector<ModeSensitivity> sensitivity;
  if (arguments.has("sensitivity")) sensitivity = study_sensitivity(comparison, parallel, stage);

  const std::vector<Verdict> verdicts = judge(comparison, requirements);
  if (page) {
    page->write(comparison_page({comparison, verdicts, robustness ? &*robustness : nullptr, sensitivity,
                                 reproducing_command(arguments)}));
    page->commit();
  }
  print_output(arguments.has("json") ? comparison_json(comparison, verdicts, robustness, sensitivity)
                                     : comparison_text(comparison, verdicts,
                                                       (robustness ? robustness_text(*robustness) : "") +
                                                           sensitivity_text(sensitivity)));
  return moved_wrong_bytes(comparison) ? ExitStatus::check_failed : ExitStatus::done;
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

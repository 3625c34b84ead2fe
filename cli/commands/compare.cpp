#include <fmt/core.h>

#include "cli/command.hpp"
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

std::uint32_t draws_from(const Arguments& arguments) {
  const std::optional<std::string> given = arguments.value("robustness");
  if (!given) return 0;
  const std::uint64_t draws = parse_count(*given, {"--robustness"});
  if (draws < 1 || draws > max_draws)
    throw InputError({"--robustness"}, *given, fmt::format("a number from 1 to {}", max_draws));
  return static_cast<std::uint32_t>(draws);
}

/// Shows one stage after another.
class Stages {
 public:
  void show(std::string_view stage, std::size_t done, std::size_t total) {
    if (stage != stage_ || !line_) line_.emplace(stage_ = stage);
    line_->show(done, total);
  }

 private:
  std::string stage_;
  std::optional<ProgressLine> line_;
};

ExitStatus run_compare(const Arguments& arguments) {
  const unsigned parallel = jobs_from(arguments);
  const std::optional<std::string> terms = arguments.value("require");
  const std::vector<Requirement> requirements =
      terms ? parse_requirements(*terms, {"--require"}) : std::vector<Requirement>{};
  const std::uint32_t draws = draws_from(arguments);
  Comparison comparison = plan_comparison(comparison_request_from(arguments));
  if ((draws != 0 || arguments.has("sensitivity")) && comparison.configs.size() > 1) {
    throw InputError({"--config"}, "--robustness and --sensitivity take one config at a time");
  }

  std::optional<OutputFile> page = open_report(arguments);
  std::optional<Robustness> robustness;
  std::vector<ModeSensitivity> sensitivity;
  {
    Stages stages;
    const StudyProgress progress = [&](std::string_view stage, std::size_t done, std::size_t total) {
      stages.show(stage, done, total);
    };
    comparison.results = run_jobs(comparison.jobs, parallel,
                                  [&](std::size_t done) { progress("modes", done, comparison.jobs.size()); });
    if (draws != 0) robustness = study_robustness(comparison, draws, parallel, progress);
    if (arguments.has("sensitivity")) sensitivity = study_sensitivity(comparison, parallel, progress);
  }
  const std::vector<Verdict> verdicts = judge(comparison, requirements);
  if (page) {
    page->write(comparison_page({comparison, verdicts, robustness ? &*robustness : nullptr, sensitivity,
                                 reproducing_command(arguments)}));
    page->commit();
  }
  fmt::print("{}", arguments.has("json") ? comparison_json(comparison, verdicts, robustness, sensitivity)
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

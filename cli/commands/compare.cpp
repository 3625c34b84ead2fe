#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/progress_line.hpp"
#include "cli/study_options.hpp"
#include "report/comparison_json.hpp"
#include "report/comparison_text.hpp"

namespace hcasim {
namespace {

void declare_compare(OptionSet& options) {
  declare_modes_option(options);
  options.value("require", "TERMS",
                "Your own terms for the verdict, as in 'linger_us_max=0,excess_bytes_max<4KiB'");
  options.flag("json", "Print JSON");
  declare_jobs_option(options);
  declare_workload_options(options, true);
}

ExitStatus run_compare(const Arguments& arguments) {
  const unsigned parallel = jobs_from(arguments);
  const std::optional<std::string> terms = arguments.value("require");
  const std::vector<Requirement> requirements =
      terms ? parse_requirements(*terms, {"--require"}) : std::vector<Requirement>{};
  Comparison comparison = plan_comparison(comparison_request_from(arguments));
  {
    ProgressLine progress("modes");
    comparison.results = run_jobs(comparison.jobs, parallel,
                                  [&](std::size_t done) { progress.show(done, comparison.jobs.size()); });
  }
  const std::vector<Verdict> verdicts = judge(comparison, requirements);
  fmt::print("{}", arguments.has("json") ? comparison_json(comparison, verdicts)
                                         : comparison_text(comparison, verdicts));
  return moved_wrong_bytes(comparison) ? ExitStatus::check_failed : ExitStatus::done;
}

}  // namespace

Command compare_command() {
  return {"compare",
          0,
          "[WORKLOAD] [OPTIONS]",
          "Run one workload (a preset, a TOML file or a trace) under each registration mode",
          "hcasim compare nfs --config arbel --modes fmr,fmr_pool,mw --size 128KiB",
          declare_compare,
          run_compare};
}

}  // namespace hcasim

#include <fmt/core.h>

#include "base/escape.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/progress_line.hpp"
#include "cli/study_options.hpp"
#include "cli/sweep_options.hpp"
#include "report/html/reports.hpp"
#include "report/sweep_data.hpp"
#include "report/sweep_text.hpp"
#include "studies/sweep/sweep.hpp"

namespace hcasim {
namespace {

ExitStatus publish_sweep(const SweepResult& sweep, const SweepFolder& folder, bool as_json) {
  folder.publish(SweepFolder::table_name, sweep_csv(sweep));
  folder.publish(SweepFolder::report_name, sweep_page(sweep));
  print_output(as_json ? sweep_json(sweep)
                       : fmt::format("{}\nWrote {} and {}.\n", sweep_text(sweep),
                                     folder.path(SweepFolder::table_name),
                                     folder.path(SweepFolder::report_name)));
  if (const std::string failures = sweep_failures_text(sweep); !failures.empty())
    throw SimulationError(failures);
  if (!failed_verification(sweep)) return ExitStatus::done;
  print_news("--verify failed; see the columns status and error");
  return ExitStatus::check_failed;
}

/// For a shard that ends before the others.
ExitStatus report_shard(const SweepOutcome& outcome) {
  for (const std::string& failure : outcome.shard_failures) print_news(failure);
  print_news(fmt::format("this shard is done; the last to end writes {}",
                         outcome.folder->path(SweepFolder::table_name)));
  return outcome.shard_failures.empty() ? ExitStatus::done : ExitStatus::simulation_failed;
}

SweepOutcome sweep_as_asked(const Arguments& arguments) {
  ProgressLine progress;
  SweepOptions options{.folder = sweep_folder_from(arguments),
                       .opening = sweep_opening_from(arguments),
                       .command = "hcasim " + shell_command(sweep_words(arguments, "sweep")),
                       .requirements = requirements_from(arguments),
                       .parallel = jobs_from(arguments),
                       .announce = print_news,
                       .progress = progress.stages()};
  check_standard_output();
  if (!arguments.has("vary")) {
    check_no_sweep_subject(arguments);
    return reopen_sweep(options.folder, options.requirements);
  }
  if (const std::optional<std::string> shard = arguments.value("shard"))
    options.shard = parse_shard(*shard, {"--shard"});
  const SweepPlan plan(comparison_request_from(arguments), arguments.values("vary"), {"--vary"});
  if (arguments.has("slurm")) options.slurm = slurm_request_from(arguments, plan, options.folder);
  return carry_out_sweep(plan, options);
}

ExitStatus run_sweep(const Arguments& arguments) {
  const SweepOutcome outcome = sweep_as_asked(arguments);
  if (!outcome.result) return report_shard(outcome);
  return publish_sweep(*outcome.result, *outcome.folder, arguments.has("json"));
}

}  // namespace

Subcommand sweep_command() {
  return {"sweep",
          2,
          "[WORKLOAD] --vary KEY=VALUES --out DIR [OPTIONS]",
          "Compare the modes over a grid of parameter values, here or on a cluster",
          "hcasim sweep nfs --vary 'workload.size=4KiB..1MiB*2' --modes fmr_pool,mw,bounce --out sizes",
          declare_sweep_options,
          run_sweep};
}

}  // namespace hcasim

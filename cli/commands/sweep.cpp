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
#include "studies/sweep/gather.hpp"
#include "studies/sweep/runner.hpp"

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
  if (const std::string wrong = sweep_wrong_bytes_text(sweep); !wrong.empty()) {
    print_news(wrong);
    return ExitStatus::check_failed;
  }
  return ExitStatus::done;
}

/// For a shard that ends before the others.
ExitStatus report_shard(const SweepFolder& folder, std::span<const std::size_t> runs) {
  ExitStatus status = ExitStatus::done;
  for (const std::size_t run : runs) {
    const std::optional<SavedRun> saved = folder.load(run);
    if (!saved || saved->error.empty()) continue;
    print_news(fmt::format("simulation {} failed: {}", run, saved->error));
    status = ExitStatus::simulation_failed;
  }
  print_news(
      fmt::format("this shard is done; the last to end writes {}", folder.path(SweepFolder::table_name)));
  return status;
}

ExitStatus run_sweep(const Arguments& arguments) {
  const std::string root = sweep_folder_from(arguments);
  const SweepOpening opening = sweep_opening_from(arguments);
  const unsigned parallel = jobs_from(arguments);
  const Shard shard = parse_shard(arguments.value("shard").value_or("1/1"), {"--shard"});
  const std::vector<Requirement> requirements = requirements_from(arguments);
  const SweepPlan plan(comparison_request_from(arguments), arguments.values("vary"), {"--vary"});
  std::optional<SlurmRequest> slurm;
  if (arguments.has("slurm")) slurm = slurm_request_from(arguments, plan, root);
  check_standard_output();

  const SweepFolder folder(root, identity_of(plan), opening);
  const bool simulates = opening != SweepOpening::reopen;
  const std::vector<std::size_t> runs =
      simulates ? pending_runs(plan, folder, shard) : std::vector<std::size_t>{};
  if (simulates && shard.count == 1 && runs.size() < plan.runs())
    print_news(fmt::format("resuming: {} of {} simulations are already done", plan.runs() - runs.size(),
                           plan.runs()));
  if (!runs.empty()) {
    ProgressLine progress;
    const RunProgress show = progress.stage("simulations");
    if (slurm) {
      run_on_slurm(*slurm, folder, runs, print_news, show);
    } else {
      simulate_runs(plan, folder, runs, parallel, show);
    }
  }

  if (std::optional<SweepResult> sweep = gather_sweep(plan, folder, requirements)) {
    sweep->command = "hcasim " + shell_command(sweep_words(arguments, "sweep"));
    return publish_sweep(*sweep, folder, arguments.has("json"));
  }
  if (arguments.has("shard")) return report_shard(folder, runs);
  throw SimulationError(fmt::format(
      "{} of {} simulations are not done{}. The same command resumes the sweep",
      pending_runs(plan, folder).size(), plan.runs(),
      slurm ? fmt::format("; the tasks' logs are in {}, if the nodes share that folder", folder.path("slurm"))
            : ""));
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

#include <fmt/core.h>

#include <algorithm>

#include "base/escape.hpp"
#include "cli/command.hpp"
#include "cli/progress_line.hpp"
#include "cli/study_options.hpp"
#include "report/html/reports.hpp"
#include "report/sweep_data.hpp"
#include "report/sweep_text.hpp"
#include "studies/sweep/gather.hpp"
#include "studies/sweep/runner.hpp"
#include "studies/sweep/slurm.hpp"

namespace hcasim {
namespace {

constexpr std::uint64_t default_slurm_tasks = 32;

/// The options that say what is studied. The rest say only where and how the work is done.
void declare_sweep_subject(OptionSet& options) {
  options.repeatable("vary", "KEY=VALUES",
                     "A parameter and its values: a list (1,4,16) or a range (4KiB..1MiB*2, 0us..20us+5us, "
                     "1..8); repeatable");
  declare_modes_option(options);
  options.value("require", "TERMS", "Your own terms for the best safe mode, as in 'linger_us_max<1ms'");
  declare_workload_options(options, true);
}

void declare_sweep(OptionSet& options) {
  options.value("out,o", "DIR", "The folder for results.csv and report.html; the same command resumes in it");
  declare_sweep_subject(options);
  options.flag("json", "Print JSON");
  declare_jobs_option(options);
  options.flag("restart", "Discard the sweep that the folder holds");
  options.value("shard", "I/N", "Run only part I of N; the last part to end writes the results");
  options.flag("slurm", "Run as a Slurm job array over a shared folder, and wait for it");
  options.value("slurm-tasks", "N",
                fmt::format("Tasks in the array (default: {}), each with --jobs cores (default: 1)",
                            default_slurm_tasks));
  options.repeatable("sbatch", "OPTION", "Pass an option to sbatch, as in --sbatch=--time=30; repeatable");
}

/// The same words for the same study, however it was run.
std::vector<std::string> sweep_words(const Arguments& arguments, const std::string& folder) {
  std::vector<std::string> words{"sweep"};
  for (const std::string& operand : arguments.operands())
    words.push_back(operand.starts_with('-') && operand != "-" ? "./" + operand : operand);
  const auto add = [&](const std::string& option, const std::string& value) {
    if (value.starts_with('-')) {
      words.push_back(fmt::format("--{}={}", option, value));
    } else {
      words.insert(words.end(), {"--" + option, value});
    }
  };
  OptionSet subject;
  declare_sweep_subject(subject);
  for (const OptionSpec& spec : subject.specs()) {
    if (spec.value_name.empty() && arguments.has(spec.name)) words.push_back("--" + spec.name);
    for (const std::string& value : arguments.values(spec.name)) add(spec.name, value);
  }
  add("out", folder);
  return words;
}

std::string sweep_folder_from(const Arguments& arguments) {
  const std::optional<std::string> folder = arguments.value("out");
  if (!folder || !arguments.has("vary"))
    throw InputError({}, fmt::format("sweep needs {}; see 'hcasim sweep --help'",
                                     folder ? "--vary KEY=VALUES" : "--out DIR"));
  for (const std::string option : {"slurm", "restart"}) {
    if (arguments.has("shard") && arguments.has(option))
      throw InputError({"--shard"},
                       fmt::format("it does not go with --{}, which acts on the whole sweep", option));
  }
  for (const std::string option : {"slurm-tasks", "sbatch"}) {
    if (arguments.has(option) && !arguments.has("slurm"))
      throw InputError({"--" + option}, "it needs --slurm");
  }
  return *folder;
}

SlurmRequest slurm_request_from(const Arguments& arguments, const SweepPlan& plan,
                                const std::string& folder) {
  const std::optional<RecordedWorkload>& trace = plan.request().trace;
  if (trace && trace->input.path != trace->input.shown_name())
    throw InputError({"--slurm"}, "the tasks cannot read a pipe; give the trace as a file");
  const std::optional<std::string> given = arguments.value("slurm-tasks");
  const std::uint64_t tasks = given ? parse_count(*given, {"--slurm-tasks"}) : default_slurm_tasks;
  if (tasks < 1 || tasks > max_sweep_shards)
    throw InputError({"--slurm-tasks"}, given.value_or(""),
                     fmt::format("a number from 1 to {}", max_sweep_shards));
  return {sweep_words(arguments, folder), std::min<std::size_t>(tasks, plan.runs()),
          arguments.has("jobs") ? jobs_from(arguments) : 1, arguments.values("sbatch")};
}

void tell_of_sweep(const std::string& news) { fmt::print(stderr, "hcasim: {}\n", news); }

ExitStatus publish_sweep(const SweepResult& sweep, const SweepFolder& folder, bool as_json) {
  folder.publish(SweepFolder::table_name, sweep_csv(sweep));
  folder.publish(SweepFolder::report_name, sweep_page(sweep));
  fmt::print("{}", as_json ? sweep_json(sweep)
                           : fmt::format("{}\nWrote {} and {}.\n", sweep_text(sweep),
                                         folder.path(SweepFolder::table_name),
                                         folder.path(SweepFolder::report_name)));
  if (const std::string failures = sweep_failures_text(sweep); !failures.empty()) {
    std::fflush(stdout);
    fmt::print(stderr, "hcasim: {}", failures);
    return ExitStatus::simulation_failed;
  }
  for (const SweepPoint& point : sweep.points) {
    for (const RunResult& result : point.results) {
      if (!result.verify || result.verify->wrong_bytes == 0) continue;
      tell_of_sweep(fmt::format("{} moved wrong bytes; see the column verify.wrong_bytes", result.mode));
      return ExitStatus::check_failed;
    }
  }
  return ExitStatus::done;
}

/// For a shard that ends before the others.
ExitStatus report_shard(const SweepFolder& folder, std::span<const std::size_t> runs) {
  ExitStatus status = ExitStatus::done;
  for (const std::size_t run : runs) {
    const std::optional<SavedRun> saved = folder.load(run);
    if (!saved || saved->error.empty()) continue;
    tell_of_sweep(fmt::format("simulation {} failed: {}", run, saved->error));
    status = ExitStatus::simulation_failed;
  }
  tell_of_sweep(
      fmt::format("this shard is done; the last to end writes {}", folder.path(SweepFolder::table_name)));
  return status;
}

ExitStatus run_sweep(const Arguments& arguments) {
  const std::string root = sweep_folder_from(arguments);
  const unsigned parallel = jobs_from(arguments);
  const Shard shard = parse_shard(arguments.value("shard").value_or("1/1"), {"--shard"});
  const std::optional<std::string> terms = arguments.value("require");
  const std::vector<Requirement> requirements =
      terms ? parse_requirements(*terms, {"--require"}) : std::vector<Requirement>{};
  const SweepPlan plan(comparison_request_from(arguments), arguments.values("vary"), {"--vary"});
  std::optional<SlurmRequest> slurm;
  if (arguments.has("slurm")) slurm = slurm_request_from(arguments, plan, root);

  const SweepFolder folder(root, identity_of(plan), arguments.has("restart"));
  const std::vector<std::size_t> runs = pending_runs(plan, folder, shard);
  if (shard.count == 1 && runs.size() < plan.runs())
    tell_of_sweep(fmt::format("resuming: {} of {} simulations are already done", plan.runs() - runs.size(),
                              plan.runs()));
  if (!runs.empty()) {
    ProgressLine progress("simulations");
    const auto show = [&](std::size_t done) { progress.show(done, runs.size()); };
    if (slurm) {
      run_on_slurm(*slurm, folder, runs, tell_of_sweep, show);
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
          declare_sweep,
          run_sweep};
}

}  // namespace hcasim

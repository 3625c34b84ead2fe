#include "studies/sweep/sweep.hpp"

#include <fmt/core.h>

#include "base/escape.hpp"
#include "studies/sweep/description.hpp"
#include "studies/sweep/gather.hpp"
#include "studies/sweep/stored.hpp"

namespace hcasim {
namespace {

SweepResult outline_of(const SweepFolder& folder) {
  return stored_outline(folder.manifest(), {folder.path(SweepFolder::manifest_name)});
}

bool has_every_run(const SweepFolder& folder) {
  const std::size_t runs = count_runs(outline_of(folder));
  for (std::size_t run = 0; run < runs; ++run) {
    if (!folder.load(run)) return false;
  }
  return true;
}

/// The folder, if it holds the sweep that is wanted and is only to be read. Null if it is to be worked in.
std::unique_ptr<SweepFolder> folder_to_read(const SweepPlan& plan, const SweepManifest& wanted,
                                            const SweepOptions& options) {
  if (options.opening == SweepOpening::reopen) {
    auto folder = std::make_unique<SweepFolder>(options.folder);
    const std::string difference = difference_in_request(folder->manifest(), wanted);
    if (!difference.empty()) refuse_other_sweep(options.folder, difference);
    return folder;
  }
  if (options.opening == SweepOpening::restart) return nullptr;
  const std::optional<SweepManifest> stored = SweepFolder::manifest_in(options.folder);
  if (!stored || maker_of(stored->identity) == maker_of(wanted.identity)) return nullptr;

  for (const std::string& difference :
       {difference_in_request(*stored, wanted), doubt_about_request(*stored, plan, wanted)}) {
    if (!difference.empty()) refuse_other_sweep(options.folder, difference);
  }
  auto folder = std::make_unique<SweepFolder>(options.folder);
  if (!has_every_run(*folder)) {
    refuse_other_sweep(options.folder,
                       first_difference(stored->identity, wanted.identity, {"version", "build"}) +
                           ", and one build cannot finish another's sweep");
  }
  options.announce(fmt::format("these are the stored results of {}; to simulate them again, add --restart",
                               maker_of(stored->identity)));
  return folder;
}

void simulate_missing_runs(const SweepPlan& plan, const SweepFolder& folder,
                           std::span<const std::size_t> runs, const SweepOptions& options) {
  if (options.shard.value_or(Shard{}).count == 1 && runs.size() < plan.runs()) {
    options.announce(fmt::format("resuming: {} of {} simulations are already done", plan.runs() - runs.size(),
                                 plan.runs()));
  }
  if (runs.empty()) return;
  const RunProgress show = options.progress("simulations");
  if (options.slurm) {
    run_on_slurm(*options.slurm, folder, runs, options.announce, show);
  } else {
    simulate_runs(plan, folder, runs, options.parallel, show);
  }
}

std::vector<std::string> failures_among(const SweepFolder& folder, std::span<const std::size_t> runs) {
  std::vector<std::string> failures;
  for (const std::size_t run : runs) {
    const std::optional<SavedRun> saved = folder.load(run);
    if (saved && !saved->error.empty())
      failures.push_back(fmt::format("simulation {} failed: {}", run, saved->error));
  }
  return failures;
}

[[noreturn]] void report_lost_runs(const SweepPlan& plan, const SweepFolder& folder, bool on_slurm) {
  const std::string logs =
      on_slurm
          ? fmt::format("; the tasks' logs are in {}, if the nodes share that folder", folder.path("slurm"))
          : "";
  throw SimulationError(fmt::format("{} of {} simulations are not done{}. The same command resumes the sweep",
                                    pending_runs(plan, folder).size(), plan.runs(), logs));
}

}  // namespace

SweepOutcome carry_out_sweep(const SweepPlan& plan, const SweepOptions& options) {
  const SweepManifest wanted = manifest_of(plan, options.command, options.requirements);
  SweepOutcome outcome{folder_to_read(plan, wanted, options)};
  if (outcome.folder) {
    SweepResult outline = outline_of(*outcome.folder);
    outline.command = options.command;
    outcome.result = gather_sweep(std::move(outline), *outcome.folder, options.requirements);
    return outcome;
  }

  outcome.folder = std::make_unique<SweepFolder>(options.folder, wanted, options.opening);
  const SweepFolder& folder = *outcome.folder;
  const std::vector<std::size_t> runs = pending_runs(plan, folder, options.shard.value_or(Shard{}));
  simulate_missing_runs(plan, folder, runs, options);
  folder.look_again();
  outcome.result = gather_sweep({.workload = wanted.description->workload,
                                 .assumptions = wanted.description->assumptions,
                                 .command = options.command,
                                 .configs = plan.reference().configs,
                                 .axes = plan.axes(),
                                 .modes = plan.modes()},
                                folder, options.requirements);
  if (outcome.result) return outcome;
  if (!options.shard) report_lost_runs(plan, folder, options.slurm.has_value());
  outcome.shard_failures = failures_among(folder, runs);
  return outcome;
}

SweepOutcome reopen_sweep(const std::string& folder, std::span<const Requirement> requirements) {
  SweepOutcome outcome{std::make_unique<SweepFolder>(folder)};
  SweepResult outline = outline_of(*outcome.folder);
  std::vector<Requirement> terms(requirements.begin(), requirements.end());
  if (!terms.empty()) {
    outline.command =
        "hcasim " + shell_command(std::vector<std::string>{"sweep", "--reopen", "--require",
                                                           requirements_text(terms), "--out", "sweep"});
  } else if (!outline.terms.empty()) {
    terms = parse_requirements(outline.terms, {outcome.folder->path(SweepFolder::manifest_name)});
  }
  outcome.result = gather_sweep(std::move(outline), *outcome.folder, terms);
  return outcome;
}

}  // namespace hcasim

#include "studies/sweep/runner.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace hcasim {
namespace {

constexpr std::string_view claimed_elsewhere = "claimed";

bool run_is_settled(const SweepFolder& folder, std::size_t run) {
  const std::optional<SavedRun> saved = folder.load(run);
  return saved && saved->error.empty();
}

SavedRun simulate_run(const SweepPlan& plan, std::size_t run) {
  try {
    const std::optional<Job> job = plan.job(run);
    if (!job) return {};
    RunResult result = simulate_here(*job);
    result.latency_quantiles.clear();
    result.sample_ios.clear();
    return {std::move(result)};
  } catch (const InputError& error) {
    return {.error = error.what()};
  } catch (const SimulationError& error) {
    return {.error = error.what()};
  }
}

}  // namespace

Shard parse_shard(std::string_view text, const Location& where) {
  const std::vector<std::string> parts = split(text, '/');
  if (parts.size() != 2) throw InputError(where, text, "I/N, as in 3/8");
  const std::uint64_t index = parse_count(parts[0], where);
  const std::uint64_t count = parse_count(parts[1], where);
  if (count < 1 || count > max_sweep_shards || index > count)
    throw InputError(where, text, fmt::format("I/N with I at most N, and N from 1 to {}", max_sweep_shards));
  return {(index + count - 1) % count, count};
}

std::vector<std::size_t> pending_runs(const SweepPlan& plan, const SweepFolder& folder, Shard shard) {
  std::vector<std::size_t> runs;
  for (std::size_t run = 0; run < plan.runs(); ++run) {
    if (shard.holds(run) && !run_is_settled(folder, run)) runs.push_back(run);
  }
  return runs;
}

void simulate_runs(const SweepPlan& plan, const SweepFolder& folder, std::span<const std::size_t> runs,
                   unsigned parallel, const RunProgress& progress) {
  std::size_t ended = 0;
  // Each child claims and saves its own run, so a claim lasts exactly as long as the work on it.
  const auto pass = [&](std::span<const std::size_t> wanted, bool wait) {
    std::vector<std::size_t> left;
    const auto in_child = [&](std::size_t i) -> std::string {
      if (!folder.claim(wanted[i], wait)) return std::string(claimed_elsewhere);
      if (run_is_settled(folder, wanted[i])) return {};
      const SavedRun saved = simulate_run(plan, wanted[i]);
      plan.inputs().require_unchanged();
      folder.save(wanted[i], saved);
      return {};
    };
    run_in_children_unordered(wanted.size(), parallel, in_child,
                              [&](std::size_t i, const ChildOutcome& outcome) {
                                if (outcome.kind == ChildOutcome::Kind::simulation_error) {
                                  if (!run_is_settled(folder, wanted[i]))
                                    folder.save(wanted[i], {.error = outcome.text});
                                } else if (outcome.value() == claimed_elsewhere) {
                                  left.push_back(wanted[i]);
                                  return;
                                }
                                progress(++ended, runs.size());
                              });
    return left;
  };
  pass(pass(runs, false), true);
}

}  // namespace hcasim

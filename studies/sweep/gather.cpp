#include "studies/sweep/gather.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace hcasim {
namespace {

/// Describes the workload by what the grid's two far corners have in common.
void describe_fixed_part(const SweepPlan& plan, SweepResult& sweep) {
  std::vector<std::string> clauses = split(describe_workload(plan.reference()), ',');
  const std::string heading = clauses.front();
  sweep.assumptions = workload_assumptions(plan.reference());
  const auto keep_shared = [](std::vector<std::string>& kept, const std::vector<std::string>& other) {
    std::erase_if(kept,
                  [&](const std::string& text) { return std::count(other.begin(), other.end(), text) == 0; });
  };
  try {
    const Comparison corner = plan.comparison_at(plan.point(plan.points() - 1));
    keep_shared(clauses, split(describe_workload(corner), ','));
    keep_shared(sweep.assumptions, workload_assumptions(corner));
  } catch (const InputError&) {
    clauses.clear();
  }
  if (clauses.empty() || clauses.front() != heading)
    clauses.insert(clauses.begin(), plan.reference().workload_name);
  sweep.workload = join(clauses, ", ");
}

Ranking ranking_at(const SweepPlan& plan, const SweepPoint& point) {
  Config config = plan.reference().configs[point.config].config;
  for (std::size_t axis = 0; axis < point.at.size(); ++axis)
    config.set(plan.axes()[axis].key, plan.axes()[axis].values[point.at[axis]], {});
  return ranking_for(config);
}

/// What stands for a run that a reopened sweep lacks, unless its figures are still in an earlier table.
SavedRun never_simulated(const SweepFolder& folder, std::size_t run) {
  if (folder.has_table()) {
    throw InputError({folder.root()},
                     "simulation " + std::to_string(run) +
                         " is missing or damaged, so results.csv and report.html are left as they are");
  }
  return {.error = "the sweep was stopped before this simulation"};
}

/// The best mode at a point, or `incumbent` if that ties with it.
std::string best_mode_at(const SweepPoint& point, std::span<const Requirement> requirements,
                         const RunResult* Verdict::* contest, const std::string& incumbent) {
  const RunResult* best = judge(point.results, point.ranking, requirements).*contest;
  if (best == nullptr) return {};
  for (const RunResult& result : point.results) {
    if (result.mode == incumbent && judge({&result, 1}, point.ranking, requirements).*contest != nullptr &&
        score_of(result, point.ranking) >= (1 - sweep_tie) * score_of(*best, point.ranking)) {
      return incumbent;
    }
  }
  return best->mode;
}

}  // namespace

void find_best_modes(SweepResult& sweep, std::span<const Requirement> requirements) {
  const SweepPoint nowhere;
  for (std::size_t index = 0; index < sweep.points.size(); ++index) {
    SweepPoint& point = sweep.points[index];
    std::vector<BestModeChange> steps;  // To this point, along the last axis first.
    std::size_t stride = 1;
    for (std::size_t axis = sweep.axes.size(); axis-- > 0;) {
      if (point.at[axis] > 0) steps.push_back({axis, index - stride, index});
      stride *= sweep.axes[axis].values.size();
    }
    const SweepPoint& previous = steps.empty() ? nowhere : sweep.points[steps.back().before];
    point.best = best_mode_at(point, requirements, &Verdict::fastest, previous.best);
    point.best_safe = best_mode_at(point, requirements, &Verdict::fastest_safe, previous.best_safe);
    SweepPoint real{.ranking = point.ranking};
    std::copy_if(point.results.begin(), point.results.end(), std::back_inserter(real.results),
                 [](const RunResult& result) { return !result.what_if; });
    point.best_real = best_mode_at(real, requirements, &Verdict::fastest, previous.best_real);
    point.best_safe_real = best_mode_at(real, requirements, &Verdict::fastest_safe, previous.best_safe_real);

    const auto differ = [](const std::string& a, const std::string& b) {
      return !a.empty() && !b.empty() && a != b;
    };
    for (const BestModeChange& step : steps) {
      if (differ(sweep.points[step.before].best, point.best)) sweep.changes.push_back(step);
      if (differ(sweep.points[step.before].best_safe, point.best_safe))
        sweep.changes.push_back({step.axis, step.before, step.after, true});
    }
  }
}

std::optional<SweepResult> gather_sweep(const SweepPlan& plan, const SweepFolder& folder,
                                        std::span<const Requirement> requirements) {
  // Most shards end before the sweep does, and should not read it all to learn that.
  for (std::size_t run = plan.runs(); !folder.reopened_from() && run-- > 0;) {
    if (!folder.has_file_for(run)) return std::nullopt;
  }
  SweepResult sweep{.terms = requirements_text(requirements),
                    .configs = plan.reference().configs,
                    .axes = plan.axes(),
                    .modes = plan.modes()};
  describe_fixed_part(plan, sweep);
  if (folder.reopened_from()) sweep.assumptions.push_back("Simulated by " + *folder.reopened_from() + ".");
  for (std::size_t run = 0; run < plan.runs();) {
    SweepPoint& point = sweep.points.emplace_back(plan.point(sweep.points.size()));
    point.ranking = ranking_at(plan, point);
    for (const std::string& mode : plan.modes()) {
      std::optional<SavedRun> saved = folder.load(run++);
      if (!saved && folder.reopened_from()) saved = never_simulated(folder, run - 1);
      if (!saved) return std::nullopt;
      if (saved->result) point.results.push_back(std::move(*saved->result));
      if (!saved->error.empty()) point.failures.push_back({mode, saved->error});
    }
  }
  find_best_modes(sweep, requirements);
  return sweep;
}

}  // namespace hcasim

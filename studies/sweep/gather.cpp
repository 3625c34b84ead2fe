#include "studies/sweep/gather.hpp"

#include <algorithm>

namespace hcasim {
namespace {

Ranking ranking_at(const SweepResult& sweep, const SweepPoint& point) {
  Config config = sweep.configs[point.config].config;
  for (std::size_t axis = 0; axis < point.at.size(); ++axis)
    config.set(sweep.axes[axis].key, sweep.axes[axis].values[point.at[axis]], {});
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

Leaders leaders_among(const SweepPoint& point, std::vector<std::size_t> results) {
  std::sort(results.begin(), results.end());
  Leaders leaders;
  leaders.reserve(results.size());
  for (const std::size_t result : results) leaders.push_back(point.results[result].mode);
  return leaders;
}

/// The recommended run, and those that are level with it in CPU time as well as in speed.
std::vector<std::size_t> equally_recommended(std::span<const Standing> runs, bool safe_only) {
  std::vector<std::size_t> shortlist = shortlist_of(runs, safe_only);
  if (shortlist.empty()) return shortlist;
  const double most_cpu = (1 + close_margin) * runs[shortlist.front()].cpu_us_per_io;
  std::erase_if(shortlist, [&](std::size_t i) { return runs[i].cpu_us_per_io > most_cpu; });
  return shortlist;
}

void judge_point(SweepPoint& point, std::span<const Requirement> requirements) {
  point.nothing_registered = nothing_was_registered(point.results);
  if (point.nothing_registered) return;
  const std::vector<Standing> runs = standings_of(point.results, point.ranking, requirements);
  point.best = leaders_among(point, level_with_fastest(runs, {}));
  point.best_safe = leaders_among(point, level_with_fastest(runs, {.safe_only = true}));
  point.recommended = leaders_among(point, equally_recommended(runs, false));
  point.recommended_safe = leaders_among(point, equally_recommended(runs, true));
}

/// The lead changes where none of the modes that have held it so far is still level with the fastest. So
/// modes that share a ceiling do not trade places.
void find_changes_along(SweepResult& sweep, std::size_t axis, std::size_t stride, bool safe) {
  std::vector<Leaders> holders(sweep.points.size());
  for (std::size_t index = 0; index < sweep.points.size(); ++index) {
    const SweepPoint& point = sweep.points[index];
    const Leaders& leaders = safe ? point.best_safe : point.best;
    holders[index] = leaders;
    if (point.at[axis] == 0 || leaders.empty() || holders[index - stride].empty()) continue;
    Leaders still_leading = holders[index - stride];
    std::erase_if(still_leading, [&](const std::string& mode) {
      return std::count(leaders.begin(), leaders.end(), mode) == 0;
    });
    if (still_leading.empty()) {
      sweep.changes.push_back({axis, index - stride, index, safe});
    } else {
      holders[index] = std::move(still_leading);
    }
  }
}

}  // namespace

void find_best_modes(SweepResult& sweep, std::span<const Requirement> requirements) {
  for (SweepPoint& point : sweep.points) judge_point(point, requirements);
  std::size_t stride = 1;
  for (std::size_t axis = sweep.axes.size(); axis-- > 0;) {
    for (const bool safe : {false, true}) find_changes_along(sweep, axis, stride, safe);
    stride *= sweep.axes[axis].values.size();
  }
  std::stable_sort(sweep.changes.begin(), sweep.changes.end(),
                   [](const BestModeChange& a, const BestModeChange& b) { return a.after < b.after; });
}

std::optional<SweepResult> gather_sweep(SweepResult outline, const SweepFolder& folder,
                                        std::span<const Requirement> requirements) {
  SweepResult sweep = std::move(outline);
  const std::size_t runs = count_runs(sweep);
  // Most shards end before the sweep does, and should not read it all to learn that.
  for (std::size_t run = runs; !folder.is_reopened() && run-- > 0;) {
    if (!folder.has_file_for(run)) return std::nullopt;
  }
  for (std::size_t run = 0; run < runs;) {
    SweepPoint& point = sweep.points.emplace_back(grid_point(sweep.axes, sweep.points.size()));
    point.ranking = ranking_at(sweep, point);
    for (const std::string& mode : sweep.modes) {
      std::optional<SavedRun> saved = folder.load(run);
      if (!saved && folder.is_reopened()) saved = never_simulated(folder, run);
      if (!saved) return std::nullopt;
      if (saved->result) point.results.push_back(std::move(*saved->result));
      if (!saved->error.empty()) point.failures.push_back({mode, saved->error});
      sweep.unrecorded_metrics.merge(saved->unrecorded_metrics);
      ++run;
    }
  }
  sweep.terms = requirements_text(requirements);
  find_best_modes(sweep, requirements);
  return sweep;
}

}  // namespace hcasim

#include <algorithm>

#include "studies/variation.hpp"

namespace hcasim {
namespace {

struct Change {
  std::size_t job = 0;
  std::string parameter;  ///< Empty for the run that the others are compared with.
  double value = 0;
};

/// Costs are halved, rates doubled, and sizes go both ways. The workload is what it is.
std::vector<double> factors_for(const ParamSpec& spec) {
  if (!spec.dimension) return {};
  if (spec.kind == ParamKind::cost) return {0.5};
  if (spec.kind == ParamKind::rate) return {2};
  if (spec.kind == ParamKind::size) return {0.5, 2};
  return {};
}

void add_changes(std::size_t number, const Job& job, const RunResult& nominal, std::vector<Change>& changes) {
  changes.push_back({number});
  for (const ParamSpec& spec : job.config.schema().specs()) {
    if (!may_matter(spec.name, job.config, {&nominal, 1})) continue;
    for (const double factor : factors_for(spec)) {
      const double value = job.config.number(spec.name) * factor;
      if (value >= std::max(spec.min, 1.0) && value <= spec.max)
        changes.push_back({number, spec.name, value});
    }
  }
}

/// A program of collectives alone has no I/Os, and so no bytes to show for its work.
bool did_its_work(const Headline& run) { return run.standing.score > 0 && (run.bytes != 0 || run.ios == 0); }

}  // namespace

std::vector<ModeSensitivity> study_sensitivity(const Comparison& comparison, unsigned parallel,
                                               const StudyProgress& progress) {
  constexpr double least_gain = 0.005;
  std::vector<Job> jobs;
  std::vector<Change> changes;
  for (std::size_t i = 0; i < comparison.jobs.size(); ++i)
    add_changes(i, jobs.emplace_back(shortened(comparison.jobs[i])), comparison.results[i], changes);
  const auto job_for = [&](std::size_t i) {
    Job job = jobs[changes[i].job];
    if (!changes[i].parameter.empty()) job.config.set_number(changes[i].parameter, changes[i].value);
    return job;
  };
  const Ranking ranking = ranking_for(comparison.configs.front().config);
  const auto results = run_variations(changes.size(), job_for, ranking, {}, parallel, progress("changes"));

  std::vector<ModeSensitivity> modes;
  Headline nominal;
  for (std::size_t i = 0; i < changes.size(); ++i) {
    const std::string& parameter = changes[i].parameter;
    if (parameter.empty()) {
      nominal = results[i].value_or(Headline{});
      modes.push_back({comparison.results[changes[i].job].mode});
    } else if (results[i] && results[i]->failed_ios <= nominal.failed_ios && did_its_work(nominal)) {
      const Standing& before = nominal.standing;
      const Standing& after = results[i]->standing;
      const double gain = after.score / before.score - 1;
      const double cpu_gain = before.cpu_us_per_io > 0 ? 1 - after.cpu_us_per_io / before.cpu_us_per_io : 0;
      if (gain < least_gain && (gain < -least_gain || cpu_gain < 2 * least_gain)) continue;
      modes.back().levers.push_back({parameter, jobs[changes[i].job].config.text(parameter),
                                     job_for(i).config.text(parameter), gain, cpu_gain});
    }
  }
  // Where speed does not move, the CPU time that is saved decides.
  const auto merit = [&](const Lever& lever) {
    return std::pair(lever.gain >= least_gain ? lever.gain : 0, lever.cpu_gain);
  };
  for (ModeSensitivity& mode : modes) {
    std::stable_sort(mode.levers.begin(), mode.levers.end(),
                     [&](const Lever& a, const Lever& b) { return merit(a) > merit(b); });
  }
  return modes;
}

}  // namespace hcasim

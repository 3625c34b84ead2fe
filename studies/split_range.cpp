#include "studies/split_range.hpp"

#include <algorithm>

#include "studies/splits.hpp"
#include "studies/variation.hpp"

namespace hcasim {
namespace {

/// A narrower range says nothing: testbeds of one card differ by nearly as much.
constexpr double least_range_shown = 0.10;

/// One split of one job, and the runs that try it.
struct SplitTrial {
  std::size_t job = 0;
  OpenSplit split;
  std::optional<std::size_t>
      reference_run;          ///< With the job's own values; none if the job was not cut short.
  std::size_t first_run = 0;  ///< There is one for each alternative.
};

/// Long enough to settle, and short beside the default run. A trace changes as it goes, so it gets more.
std::uint64_t trial_length(const Job& job) {
  constexpr std::uint64_t least_ios = 500;
  constexpr std::uint64_t least_ios_of_trace = 4000;
  const std::uint64_t least = job.trace ? std::max(least_ios_of_trace, measured_ios(job) / 10) : least_ios;
  return std::max(least, ios_to_settle(job.config));
}

/// Adds a job's trials, and the runs that they need.
void plan_trials(const Comparison& comparison, std::size_t number, std::vector<SplitTrial>& trials,
                 std::vector<Job>& runs) {
  const Job& whole = comparison.jobs[number];
  const std::vector<OpenSplit> splits = open_splits(whole.config, comparison.results[number]);
  if (splits.empty()) return;
  Job job = cut_to(whole, trial_length(whole));
  job.verify = false;
  job.make_recorder = nullptr;

  std::optional<std::size_t> reference_run;
  if (measured_ios(job) < measured_ios(whole)) {
    reference_run = runs.size();
    runs.push_back(job);
  }
  for (const OpenSplit& split : splits) {
    trials.push_back({number, split, reference_run, runs.size()});
    for (const Assignments& alternative : split.alternatives) {
      Job& run = runs.emplace_back(job);
      // With its old origin the value does not pass for one from the command line, which would reach a server
      // of its own too.
      for (const std::string& assignment : alternative)
        run.config.assign(assignment, job.config.setting(assignment.substr(0, assignment.find('='))).origin);
    }
  }
}

/// The short runs give the factor by which each alternative moves the whole run's figure.
std::optional<SplitRange> range_from(const SplitTrial& trial, const RunResult& result, Ranking ranking,
                                     std::span<const std::optional<Headline>> headlines) {
  const double nominal = figure_of(result, ranking);
  const double reference =
      trial.reference_run ? headlines[*trial.reference_run].value_or(Headline{}).figure : nominal;
  if (reference <= 0) return std::nullopt;
  SplitRange range{.mode = result.mode,
                   .config = result.config,
                   .cause = trial.split.cause,
                   .figures = {nominal, nominal},
                   .at_low = trial.split.nominal,
                   .at_high = trial.split.nominal};
  for (std::size_t i = 0; i < trial.split.alternatives.size(); ++i) {
    const std::optional<Headline>& run = headlines[trial.first_run + i];
    if (!run || run->failed_ios != 0) continue;
    const double figure = nominal * run->figure / reference;
    if (figure < range.figures.low) {
      range.figures.low = figure;
      range.at_low = trial.split.alternatives[i];
    } else if (figure > range.figures.high) {
      range.figures.high = figure;
      range.at_high = trial.split.alternatives[i];
    }
  }
  if (range.figures.high - range.figures.low <= least_range_shown * nominal) return std::nullopt;
  return range;
}

}  // namespace

std::optional<Interval> whole_range(std::span<const SplitRange> ranges, const RunResult& result) {
  std::optional<Interval> whole;
  for (const SplitRange& range : ranges) {
    if (!range.is_of(result)) continue;
    const Interval so_far = whole.value_or(range.figures);
    whole = {std::min(so_far.low, range.figures.low), std::max(so_far.high, range.figures.high)};
  }
  return whole;
}

std::vector<SplitRange> study_split_ranges(const Comparison& comparison, unsigned parallel,
                                           const StudyProgress& progress) {
  std::vector<SplitRange> ranges;
  for (const NamedConfig& named : comparison.configs) {
    std::vector<SplitTrial> trials;
    std::vector<Job> runs;
    for (std::size_t i = 0; i < comparison.jobs.size(); ++i) {
      if (comparison.jobs[i].config_name == named.name && comparison.results[i].failed_ios == 0)
        plan_trials(comparison, i, trials, runs);
    }
    if (runs.empty()) continue;
    const Ranking ranking = ranking_for(named.config);
    const std::vector<std::optional<Headline>> headlines = run_variations(
        runs.size(), [&](std::size_t i) { return runs[i]; }, ranking, {}, parallel, progress("ranges"));
    for (const SplitTrial& trial : trials) {
      if (std::optional<SplitRange> range =
              range_from(trial, comparison.results[trial.job], ranking, headlines))
        ranges.push_back(std::move(*range));
    }
  }
  return ranges;
}

}  // namespace hcasim

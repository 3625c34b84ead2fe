#include "studies/verdict.hpp"

#include <algorithm>
#include <set>

namespace hcasim {
namespace {

/// The scores between which a result lies, however its unidentified splits fall.
Interval possible_scores(const RunResult& result, Ranking ranking, std::span<const SplitRange> ranges) {
  const double score = score_of(result, ranking);
  const std::optional<Interval> figures = whole_range(ranges, result);
  if (!figures) return {score, score};
  if (ranking == Ranking::throughput) return *figures;
  const double figure = figure_of(result, ranking);
  return {score * figure / figures->high, score * figure / figures->low};
}

Recommendation recommend(std::span<const RunResult> results, std::span<const Standing> standings,
                         bool safe_only, Ranking ranking, std::span<const SplitRange> ranges) {
  const std::vector<std::size_t> shortlist = shortlist_of(standings, safe_only);
  if (shortlist.empty()) return {};
  Recommendation recommendation{.mode = &results[shortlist.front()]};
  for (const std::size_t other : std::span(shortlist).subspan(1))
    recommendation.level.push_back(&results[other]);

  const Contest contest{.real_only = true, .safe_only = safe_only};
  const double at_worst = possible_scores(*recommendation.mode, ranking, ranges).low;
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (i == shortlist.front() || !contest.admits(standings[i])) continue;
    const double rival_at_best = possible_scores(results[i], ranking, ranges).high;
    if (at_worst < (1 - close_margin) * rival_at_best) recommendation.may_be_faster.push_back(&results[i]);
  }
  return recommendation;
}

}  // namespace

Ranking ranking_for(const Config& config) {
  const std::string& pace = config.text("workload.pace");
  if (pace == "recorded") return Ranking::latency;
  return pace == "dependent" ? Ranking::run_time : Ranking::throughput;
}

double score_of(const RunResult& result, Ranking ranking) {
  if (ranking == Ranking::throughput) return result.throughput_mb_s;
  if (ranking == Ranking::latency) return 1 / std::max(result.latency_us.mean, 1e-6);
  // For each I/O, because a variant may replay more of a trace than the others. Collectives alone make no
  // I/O.
  return static_cast<double>(std::max<std::uint64_t>(result.ios, 1)) / std::max(result.sim_seconds, 1e-12);
}

double figure_of(const RunResult& result, Ranking ranking) {
  if (ranking == Ranking::throughput) return result.throughput_mb_s;
  return ranking == Ranking::latency ? result.latency_us.mean : result.sim_seconds;
}

std::string_view metric_of(Ranking ranking) {
  if (ranking == Ranking::throughput) return "throughput_mb_s";
  return ranking == Ranking::latency ? "latency_us.mean" : "sim_seconds";
}

Standing standing_of(const RunResult& result, Ranking ranking, std::span<const Requirement> requirements) {
  const bool meets_terms = std::all_of(requirements.begin(), requirements.end(),
                                       [&](const Requirement& term) { return term.met_by(result); });
  return {
      .score = score_of(result, ranking),
      .cpu_us_per_io = result.cpu_us_per_io,
      .sound = result.failed_ios == 0 && result.safety.wrong_page_accesses == 0 && !moved_wrong_bytes(result),
      .real = !result.what_if,
      .safe = requirements.empty() ? result.safety.leaves_nothing_exposed() : meets_terms};
}

std::vector<Standing> standings_of(std::span<const RunResult> results, Ranking ranking,
                                   std::span<const Requirement> requirements) {
  std::vector<Standing> standings;
  standings.reserve(results.size());
  for (const RunResult& result : results) standings.push_back(standing_of(result, ranking, requirements));
  return standings;
}

std::vector<std::size_t> level_with_fastest(std::span<const Standing> runs, Contest contest) {
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    if (contest.admits(runs[i])) order.push_back(i);
  }
  if (order.empty()) return order;
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return runs[a].score > runs[b].score; });
  const double least_score = (1 - close_margin) * runs[order.front()].score;
  std::erase_if(order, [&](std::size_t i) { return runs[i].score < least_score; });
  return order;
}

std::vector<std::size_t> shortlist_of(std::span<const Standing> runs, bool safe_only) {
  std::vector<std::size_t> order = level_with_fastest(runs, {.real_only = true, .safe_only = safe_only});
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return runs[a].cpu_us_per_io < runs[b].cpu_us_per_io;
  });
  return order;
}

bool nothing_was_registered(std::span<const RunResult> results) {
  std::set<std::string> modes;
  for (const RunResult& result : results) {
    const bool sent_messages = result.counter(Counter::inline_requests) != 0 || !result.ranks.empty();
    if (result.counter(Counter::chunks) != 0 || !sent_messages) return false;
    modes.insert(result.mode.substr(0, result.mode.find(':')));
  }
  return modes.size() > 1;
}

Verdict judge(std::span<const RunResult> results, Ranking ranking, std::span<const Requirement> requirements,
              std::span<const SplitRange> ranges) {
  const std::vector<Standing> standings = standings_of(results, ranking, requirements);
  const auto fastest_in = [&](Contest contest) -> const RunResult* {
    const std::vector<std::size_t> level = level_with_fastest(standings, contest);
    return level.empty() ? nullptr : &results[level.front()];
  };
  Verdict verdict{.ranking = ranking,
                  .recommended = recommend(results, standings, false, ranking, ranges),
                  .recommended_safe = recommend(results, standings, true, ranking, ranges),
                  .fastest = fastest_in({}),
                  .fastest_safe = fastest_in({.safe_only = true}),
                  .fastest_real = fastest_in({.real_only = true}),
                  .fastest_safe_real = fastest_in({.real_only = true, .safe_only = true}),
                  .nothing_registered = nothing_was_registered(results),
                  .terms = requirements_text(requirements)};
  for (const std::size_t i : level_with_fastest(standings, {})) {
    if (&results[i] != verdict.fastest) verdict.close_behind.push_back(&results[i]);
  }
  return verdict;
}

std::span<const RunResult> results_on(const Comparison& comparison, const std::string& config) {
  const auto on_it = [&](const RunResult& result) { return result.config == config; };
  const auto first = std::find_if(comparison.results.begin(), comparison.results.end(), on_it);
  return {first, std::find_if_not(first, comparison.results.end(), on_it)};
}

std::vector<Verdict> judge(const Comparison& comparison, std::span<const Requirement> requirements) {
  std::vector<Verdict> verdicts;
  verdicts.reserve(comparison.configs.size());
  for (const NamedConfig& named : comparison.configs) {
    verdicts.push_back(judge(results_on(comparison, named.name), ranking_for(named.config), requirements,
                             comparison.ranges));
  }
  return verdicts;
}

}  // namespace hcasim

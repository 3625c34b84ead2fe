#include "studies/verdict.hpp"

#include <algorithm>

namespace hcasim {
namespace {

bool is_sound(const RunResult& result) {
  return result.failed_ios == 0 && result.safety.wrong_page_accesses == 0 && !moved_wrong_bytes(result);
}

}  // namespace

double score_of(const RunResult& result, Ranking ranking) {
  return ranking == Ranking::throughput ? result.throughput_mb_s : 1 / std::max(result.latency_us.mean, 1e-6);
}

double figure_of(const RunResult& result, Ranking ranking) {
  return ranking == Ranking::throughput ? result.throughput_mb_s : result.latency_us.mean;
}

std::string_view metric_of(Ranking ranking) {
  return ranking == Ranking::throughput ? "throughput_mb_s" : "latency_us.mean";
}

Verdict judge(std::span<const RunResult> results, Ranking ranking,
              std::span<const Requirement> requirements) {
  const auto acceptable = [&](const RunResult& result) {
    if (requirements.empty()) return result.safety.leaves_nothing_exposed();
    return std::all_of(requirements.begin(), requirements.end(),
                       [&](const Requirement& term) { return term.met_by(result); });
  };
  const auto best = [&](bool must_be_acceptable, bool must_be_real) {
    const RunResult* found = nullptr;
    for (const RunResult& result : results) {
      if (!is_sound(result) || (must_be_acceptable && !acceptable(result)) ||
          (must_be_real && result.what_if))
        continue;
      if (found == nullptr || score_of(result, ranking) > score_of(*found, ranking)) found = &result;
    }
    return found;
  };

  Verdict verdict{.ranking = ranking, .fastest = best(false, false), .fastest_safe = best(true, false)};
  if (verdict.fastest != nullptr && verdict.fastest->what_if) verdict.fastest_real = best(false, true);
  if (verdict.fastest_safe != nullptr && verdict.fastest_safe->what_if)
    verdict.fastest_safe_real = best(true, true);
  for (const RunResult& result : results) {
    const bool rival = verdict.fastest != nullptr && &result != verdict.fastest && is_sound(result);
    if (rival && score_of(result, ranking) >= (1 - close_margin) * score_of(*verdict.fastest, ranking))
      verdict.close_behind.push_back(&result);
  }
  verdict.terms = requirements_text(requirements);
  return verdict;
}

Ranking ranking_for(const Config& config) {
  return config.text("workload.pace") == "recorded" ? Ranking::latency : Ranking::throughput;
}

std::span<const RunResult> results_on(const Comparison& comparison, const std::string& config) {
  const auto on_it = [&](const RunResult& result) { return result.config == config; };
  const auto first = std::find_if(comparison.results.begin(), comparison.results.end(), on_it);
  return {first, std::find_if_not(first, comparison.results.end(), on_it)};
}

std::vector<Verdict> judge(const Comparison& comparison, std::span<const Requirement> requirements) {
  std::vector<Verdict> verdicts;
  verdicts.reserve(comparison.configs.size());
  for (const NamedConfig& named : comparison.configs)
    verdicts.push_back(judge(results_on(comparison, named.name), ranking_for(named.config), requirements));
  return verdicts;
}

}  // namespace hcasim

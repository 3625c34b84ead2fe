#include "studies/verdict.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace hcasim {
namespace {

using Relation = Requirement::Relation;

/// A bare number is in the metric's own unit.
double parse_bound(const ResultMetric& metric, std::string_view text, const Location& where) {
  if (metric.unit == "flag" && (equal_ignoring_case(text, "true") || equal_ignoring_case(text, "false"))) {
    return equal_ignoring_case(text, "true") ? 1 : 0;
  }
  const bool bare = text.find_first_not_of("0123456789.eE+-") == std::string_view::npos;
  if (!bare && metric.unit == "bytes") return static_cast<double>(parse_size(text, where));
  if (!bare && metric.unit == "us") return parse_time(text, where).us();
  if (!bare && metric.unit == "s") return parse_time(text, where).seconds();
  if (!bare && metric.unit == "MB/s") return parse_quantity(text, Dimension::rate, where).value / 1e6;
  return parse_quantity(text, Dimension::fraction, where).value;
}

Requirement parse_requirement(const std::string& term, const Location& where) {
  static constexpr auto signs =
      std::to_array<std::pair<std::string_view, Relation>>({{"<=", Relation::at_most},
                                                            {">=", Relation::at_least},
                                                            {"!=", Relation::unequal},
                                                            {"==", Relation::equal},
                                                            {"<", Relation::less},
                                                            {">", Relation::greater},
                                                            {"=", Relation::equal}});
  for (const auto& [sign, relation] : signs) {
    const std::size_t at = term.find(sign);
    if (at == std::string::npos) continue;
    const ResultMetric& metric = find_metric(trim(std::string_view(term).substr(0, at)), where);
    return {term, &metric, relation,
            parse_bound(metric, trim(std::string_view(term).substr(at + sign.size())), where)};
  }
  throw InputError(where, term, "a metric, one of < <= = >= > !=, and a value, as in linger_us_max<1ms");
}

bool is_sound(const RunResult& result) {
  return result.failed_ios == 0 && result.safety.wrong_page_accesses == 0 &&
         (!result.verify || result.verify->wrong_bytes == 0);
}

}  // namespace

bool Requirement::met_by(const RunResult& result) const {
  const double value = metric->get(result);
  switch (relation) {
    case Relation::less:
      return value < bound;
    case Relation::at_most:
      return value <= bound;
    case Relation::equal:
      return value == bound;
    case Relation::at_least:
      return value >= bound;
    case Relation::greater:
      return value > bound;
    case Relation::unequal:
      break;
  }
  return value != bound;
}

std::vector<Requirement> parse_requirements(std::string_view list, const Location& where) {
  std::vector<Requirement> requirements;
  for (const std::string& term : split(list, ',')) requirements.push_back(parse_requirement(term, where));
  return requirements;
}

double score_of(const RunResult& result, Ranking ranking) {
  return ranking == Ranking::throughput ? result.throughput_mb_s : 1 / std::max(result.latency_us.mean, 1e-6);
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
    if (rival && score_of(result, ranking) >= 0.99 * score_of(*verdict.fastest, ranking))
      verdict.close_behind.push_back(&result);
  }
  for (const Requirement& term : requirements)
    verdict.terms += (verdict.terms.empty() ? "" : ", ") + term.text;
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

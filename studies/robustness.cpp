#include <algorithm>
#include <cmath>
#include <numeric>
// Boost 1.74 needs <cmath> first.
#include <boost/math/statistics/bivariate_statistics.hpp>

#include "studies/plausible_draws.hpp"
#include "studies/variation.hpp"
#include "studies/verdict.hpp"

namespace hcasim {
namespace {

using Series = std::vector<double>;

Series ranks_of(const Series& values) {
  Series sorted = values;
  std::sort(sorted.begin(), sorted.end());
  Series ranks;
  for (const double value : values) {
    const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), value);
    ranks.push_back(static_cast<double>((first - sorted.begin()) + (end - sorted.begin())) / 2);
  }
  return ranks;
}

/// The parameters that go with `lead` by more than chance would give among so many; failing that, the
/// likeliest.
std::vector<Influence> influences_on(const Series& lead, std::span<const UncertainParameter> parameters,
                                     const std::vector<Series>& ranked_values) {
  constexpr std::size_t most = 3;
  const Series ranked_lead = ranks_of(lead);
  std::vector<Influence> found;
  for (std::size_t p = 0; p < parameters.size(); ++p) {
    const double correlation =
        boost::math::statistics::correlation_coefficient(ranked_values[p], ranked_lead);
    if (std::isfinite(correlation)) found.push_back({parameters[p].spec.name, correlation});
  }
  std::stable_sort(found.begin(), found.end(), [](const Influence& a, const Influence& b) {
    return std::abs(a.correlation) > std::abs(b.correlation);
  });
  const double chance = 2.8 / std::sqrt(static_cast<double>(lead.size()));
  std::size_t kept = std::min<std::size_t>(1, found.size());
  while (kept < std::min(most, found.size()) && std::abs(found[kept].correlation) > chance) ++kept;
  found.resize(kept);
  return found;
}

double shown_score(const RunResult& result, Ranking ranking) {
  return ranking == Ranking::throughput ? result.throughput_mb_s : result.latency_us.mean;
}

ModeSpread spread_of(const RunResult& nominal, const std::vector<RunResult>& results, Ranking ranking) {
  Series scores;
  for (const RunResult& result : results) scores.push_back(shown_score(result, ranking));
  std::sort(scores.begin(), scores.end());
  return {nominal.mode, shown_score(nominal, ranking), scores.front(), scores[scores.size() / 2],
          scores.back()};
}

}  // namespace

Robustness study_robustness(const Comparison& comparison, std::uint32_t draws, unsigned parallel,
                            const StudyProgress& progress) {
  const Config& config = comparison.configs.front().config;
  const Ranking ranking = ranking_for(config);
  const std::vector<UncertainParameter> parameters = uncertain_parameters(comparison);
  const PlausibleDraws plausible = draw_plausibly(parameters, config, draws, parallel, progress);

  std::vector<Job> jobs;
  jobs.reserve(comparison.jobs.size());
  for (const Job& job : comparison.jobs) jobs.push_back(shortened(job));
  const std::size_t modes = jobs.size();
  draws = static_cast<std::uint32_t>(plausible.draws.size());
  const auto job_for = [&](std::size_t i) {
    Job job = jobs[i % modes];
    apply_draw(parameters, plausible.draws[i / modes], job.config);
    return job;
  };
  const auto runs = run_variations(draws * modes, job_for, parallel,
                                   [&](std::size_t done) { progress("draws", done, draws * modes); });

  Robustness robustness{.metric = ranking == Ranking::throughput ? "throughput_mb_s" : "latency_us.mean",
                        .rejected = plausible.rejected,
                        .measurements = plausible.measurements};
  std::vector<std::vector<RunResult>> by_mode(modes);
  std::vector<Series> values(parameters.size());
  for (std::size_t draw = 0; draw < draws; ++draw) {
    const std::span own = std::span(runs).subspan(draw * modes, modes);
    const bool possible = std::all_of(own.begin(), own.end(),
                                      [](const std::optional<RunResult>& run) { return run.has_value(); });
    ++(possible ? robustness.draws : robustness.rejected);
    if (!possible) continue;
    for (std::size_t mode = 0; mode < modes; ++mode) by_mode[mode].push_back(*own[mode]);
    for (std::size_t p = 0; p < parameters.size(); ++p) values[p].push_back(plausible.draws[draw][p]);
  }
  if (robustness.draws == 0)
    throw InputError({"--robustness"},
                     "no draw was possible and agreed with the measurements; check the parameters' ranges");
  robustness.ios = by_mode.front().front().ios;
  for (const UncertainParameter& parameter : parameters) robustness.parameters.push_back(parameter.spec.name);
  for (Series& series : values) series = ranks_of(series);

  std::vector<std::size_t> order(modes);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return score_of(comparison.results[a], ranking) > score_of(comparison.results[b], ranking);
  });
  for (auto ahead = order.begin(); ahead != order.end(); ++ahead) {
    robustness.spreads.push_back(spread_of(comparison.results[*ahead], by_mode[*ahead], ranking));
    for (auto behind = ahead + 1; behind != order.end(); ++behind) {
      Ordering& ordering = robustness.orderings.emplace_back(
          Ordering{comparison.results[*ahead].mode, comparison.results[*behind].mode});
      Series lead;
      for (std::size_t draw = 0; draw < robustness.draws; ++draw) {
        lead.push_back(score_of(by_mode[*ahead][draw], ranking) /
                           std::max(score_of(by_mode[*behind][draw], ranking), 1e-30) -
                       1);
        if (std::abs(lead.back()) <= 0.01) {
          ++ordering.ties;
        } else {
          ++(lead.back() > 0 ? ordering.holds : ordering.flips);
        }
      }
      if (ordering.flips != 0 && lead.size() > 1)
        ordering.decided_by = influences_on(lead, parameters, values);
    }
  }
  return robustness;
}

}  // namespace hcasim

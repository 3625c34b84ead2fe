#include <algorithm>
#include <cmath>
#include <numeric>

#include "studies/plausible_draws.hpp"
#include "studies/variation.hpp"

namespace hcasim {
namespace {

using Series = std::vector<double>;

/// The draws that were possible under every mode.
struct DrawnRuns {
  std::vector<std::vector<Headline>> by_mode;
  std::vector<DrawnParameter> parameters;
};

DrawnRuns run_draws(const Comparison& comparison, std::span<const Requirement> requirements,
                    std::span<const UncertainParameter> parameters, std::span<const Draw> draws,
                    unsigned parallel, const RunProgress& progress) {
  std::vector<Job> jobs;
  jobs.reserve(comparison.jobs.size());
  for (const Job& job : comparison.jobs) jobs.push_back(shortened(job));
  const std::size_t modes = jobs.size();
  const auto job_for = [&](std::size_t i) {
    Job job = jobs[i % modes];
    apply_draw(parameters, draws[i / modes], job.config);
    return job;
  };
  const auto runs =
      run_variations(draws.size() * modes, job_for, ranking_for(comparison.configs.front().config),
                     requirements, parallel, progress);

  DrawnRuns drawn{std::vector<std::vector<Headline>>(modes)};
  for (const UncertainParameter& parameter : parameters) drawn.parameters.push_back({parameter.spec.name});
  for (std::size_t draw = 0; draw < draws.size(); ++draw) {
    const std::span own = std::span(runs).subspan(draw * modes, modes);
    if (std::find(own.begin(), own.end(), std::nullopt) != own.end()) continue;
    for (std::size_t mode = 0; mode < modes; ++mode) drawn.by_mode[mode].push_back(*own[mode]);
    for (std::size_t p = 0; p < parameters.size(); ++p) drawn.parameters[p].values.push_back(draws[draw][p]);
  }
  return drawn;
}

ModeSpread spread_of(const RunResult& nominal, std::span<const Headline> runs, Ranking ranking) {
  Series figures;
  for (const Headline& run : runs) figures.push_back(run.figure);
  std::sort(figures.begin(), figures.end());
  return {nominal.mode, figure_of(nominal, ranking), figures.front(), figures[figures.size() / 2],
          figures.back()};
}

Ordering ordering_of(const Comparison& comparison, std::size_t ahead, std::size_t behind,
                     const DrawnRuns& drawn) {
  Ordering ordering{comparison.results[ahead].mode, comparison.results[behind].mode};
  Series leads;
  for (std::size_t draw = 0; draw < drawn.by_mode[ahead].size(); ++draw) {
    const double lead = drawn.by_mode[ahead][draw].standing.score /
                            std::max(drawn.by_mode[behind][draw].standing.score, 1e-30) -
                        1;
    leads.push_back(lead);
    if (std::abs(lead) <= close_margin) {
      ++ordering.ties;
    } else {
      ++(lead > 0 ? ordering.holds : ordering.flips);
    }
  }
  if (ordering.flips != 0) ordering.decided_by = significant_influences(leads, drawn.parameters);
  return ordering;
}

RecommendationTally tally_recommendations(const Comparison& comparison, const DrawnRuns& drawn,
                                          bool safe_only) {
  RecommendationTally tally;
  for (std::size_t draw = 0; draw < drawn.by_mode.front().size(); ++draw) {
    std::vector<Standing> standings;
    standings.reserve(drawn.by_mode.size());
    for (const std::vector<Headline>& runs : drawn.by_mode) standings.push_back(runs[draw].standing);
    const std::vector<std::size_t> shortlist = shortlist_of(standings, safe_only);
    ++tally[shortlist.empty() ? "" : comparison.results[shortlist.front()].mode];
  }
  return tally;
}

std::vector<std::size_t> fastest_first(std::span<const RunResult> results, Ranking ranking) {
  std::vector<std::size_t> order(results.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return score_of(results[a], ranking) > score_of(results[b], ranking);
  });
  return order;
}

}  // namespace

Robustness study_robustness(const Comparison& comparison, std::span<const Requirement> requirements,
                            std::uint32_t draws, unsigned parallel, const StudyProgress& progress) {
  const Config& config = comparison.configs.front().config;
  const std::vector<UncertainParameter> parameters = uncertain_parameters(comparison);
  const PlausibleDraws plausible = draw_plausibly(parameters, config, draws, parallel, progress);
  const DrawnRuns drawn =
      run_draws(comparison, requirements, parameters, plausible.draws, parallel, progress("draws"));
  const std::size_t possible = drawn.by_mode.front().size();
  if (possible == 0)
    throw InputError({"--robustness"},
                     "no draw was possible and agreed with the measurements; check the parameters' ranges");

  Robustness robustness{
      .ranking = ranking_for(config),
      .draws = static_cast<std::uint32_t>(possible),
      .rejected = plausible.rejected + static_cast<std::uint32_t>(plausible.draws.size() - possible),
      .measurements = plausible.measurements,
      .ios = drawn.by_mode.front().front().ios,
      .recommended = tally_recommendations(comparison, drawn, false),
      .recommended_safe = tally_recommendations(comparison, drawn, true)};
  for (const UncertainParameter& parameter : parameters) robustness.parameters.push_back(parameter.spec.name);
  const std::vector<std::size_t> order = fastest_first(comparison.results, robustness.ranking);
  for (auto ahead = order.begin(); ahead != order.end(); ++ahead) {
    robustness.spreads.push_back(
        spread_of(comparison.results[*ahead], drawn.by_mode[*ahead], robustness.ranking));
    for (auto behind = ahead + 1; behind != order.end(); ++behind)
      robustness.orderings.push_back(ordering_of(comparison, *ahead, *behind, drawn));
  }
  return robustness;
}

}  // namespace hcasim

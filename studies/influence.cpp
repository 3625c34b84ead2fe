#include "studies/influence.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/random.hpp"

namespace hcasim {
namespace {

/// Ranks with a mean of 0 and a length of 1, so that the inner product of two is their correlation. They are
/// all 0 if the values are all equal.
using UnitRanks = std::vector<double>;

double rank_correlation(const UnitRanks& a, const UnitRanks& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

UnitRanks unit_ranks_of(std::span<const double> values) {
  std::vector<double> sorted(values.begin(), values.end());
  std::sort(sorted.begin(), sorted.end());
  UnitRanks ranks;
  for (const double value : values) {
    const auto [first, end] = std::equal_range(sorted.begin(), sorted.end(), value);
    const auto smaller = first - sorted.begin();
    const auto larger = sorted.end() - end;
    ranks.push_back(static_cast<double>(smaller - larger));
  }
  const double length = std::sqrt(rank_correlation(ranks, ranks));
  for (double& rank : ranks) rank = length > 0 ? rank / length : 0;
  return ranks;
}

/// What the strongest of the parameters' correlations exceeds in only 1% of random pairings with the outcome.
double strongest_by_chance(UnitRanks outcome, std::span<const UnitRanks> parameters) {
  constexpr std::size_t shuffles = 2000;
  Random random(0, "permutation test");
  std::vector<double> strongest(shuffles);
  for (double& found : strongest) {
    for (std::size_t left = outcome.size(); left > 1; --left)
      std::swap(outcome[left - 1], outcome[random.below(left)]);
    for (const UnitRanks& parameter : parameters)
      found = std::max(found, std::abs(rank_correlation(parameter, outcome)));
  }
  std::sort(strongest.begin(), strongest.end());
  return strongest[shuffles - shuffles / 100];
}

}  // namespace

std::vector<Influence> significant_influences(std::span<const double> outcome,
                                              std::span<const DrawnParameter> parameters) {
  constexpr std::size_t most_named = 3;
  constexpr double rounding = 1e-9;
  const UnitRanks ranked_outcome = unit_ranks_of(outcome);
  std::vector<UnitRanks> ranked;
  ranked.reserve(parameters.size());
  for (const DrawnParameter& parameter : parameters) ranked.push_back(unit_ranks_of(parameter.values));
  const double chance = strongest_by_chance(ranked_outcome, ranked);

  std::vector<Influence> found;
  for (std::size_t p = 0; p < parameters.size(); ++p) {
    const double correlation = rank_correlation(ranked[p], ranked_outcome);
    if (std::abs(correlation) > chance + rounding) found.push_back({parameters[p].name, correlation});
  }
  std::stable_sort(found.begin(), found.end(), [](const Influence& a, const Influence& b) {
    return std::abs(a.correlation) > std::abs(b.correlation);
  });
  found.resize(std::min(found.size(), most_named));
  return found;
}

}  // namespace hcasim

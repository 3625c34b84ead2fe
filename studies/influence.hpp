#pragma once

#include <span>
#include <string>
#include <vector>

namespace hcasim {

/// A parameter's value in each draw.
struct DrawnParameter {
  std::string name;
  std::vector<double> values;
};

struct Influence {
  std::string parameter;
  double correlation = 0;  ///< Of its value with the first mode's lead, by rank.
};

/// The parameters, three at most and strongest first, whose rank correlation with `outcome` is significant.
/// It is a permutation test on the largest correlation of all, so it allows for how many were tried: if none
/// has any effect, one is named once in a hundred times. With few draws none can be.
std::vector<Influence> significant_influences(std::span<const double> outcome,
                                              std::span<const DrawnParameter> parameters);

}  // namespace hcasim

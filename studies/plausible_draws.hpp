#pragma once

#include <span>
#include <vector>

#include "studies/uncertainty.hpp"

namespace hcasim {

/// An assumed or fitted parameter. Values are in its base unit.
struct UncertainParameter {
  ParamSpec spec;
  Location origin;
  double nominal = 0;
  double low = 0;
  double high = 0;
};

/// Those that the user has not set, and that may matter to the comparison.
std::vector<UncertainParameter> uncertain_parameters(const Comparison& comparison);

/// A value for each uncertain parameter.
using Draw = std::vector<double>;

/// Changes the parameters that `config` gets from the same line of the same file, and so shares.
void apply_draw(std::span<const UncertainParameter> parameters, const Draw& draw, Config& config);

struct PlausibleDraws {
  std::vector<Draw> draws;
  std::uint32_t rejected = 0;
  std::uint32_t measurements = 0;
};

/// Draws within the ranges that keep every published measurement within its tolerance, or no further out than
/// it already is. Independent draws almost never would, so a random walk on a linear model of the
/// measurements proposes them. Each is then simulated, and repaired or replaced until it agrees. Fewer than
/// `count` come back if that keeps failing.
PlausibleDraws draw_plausibly(std::span<const UncertainParameter> parameters, const Config& config,
                              std::uint32_t count, unsigned parallel, const StudyProgress& progress);

}  // namespace hcasim

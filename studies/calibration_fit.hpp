#pragma once

#include <functional>
#include <span>
#include <vector>

// Bounded least squares for a function that is slow, a little rough, and can be run at many points at once.

namespace hcasim {

using FitVector = std::vector<double>;

struct FitAxis {
  double low = 0;
  double high = 0;
  double start = 0;
  bool whole = false;  ///< It takes only whole numbers.

  double width() const { return high - low; }
};

struct FitOutcome {
  FitVector point;
  FitVector residuals;
  /// For each axis, how far each residual would move if the axis went through its whole width.
  std::vector<FitVector> slopes;
  bool converged = false;
};

struct FitProblem {
  std::vector<FitAxis> axes;
  /// The residuals at each of the points.
  std::function<std::vector<FitVector>(const std::vector<FitVector>&)> residuals_at;
  /// Is told the root mean square of the residuals after each round.
  std::function<void(unsigned, double)> on_round;
};

/// A trust-region search. Each round measures the slopes, has NLopt find the best steps on the linear model,
/// and tries them. What the residuals cannot decide stays near its start.
FitOutcome fit_least_squares(const FitProblem& problem);

/// How well the residuals decide one axis.
struct AxisCertainty {
  bool has_effect = false;
  bool pinned_alone = false;  ///< If every other axis were known.
  /// The axes that can make up for a change in it.
  std::vector<std::size_t> confused_with;
};

std::vector<AxisCertainty> judge_certainty(std::span<const FitAxis> axes, const FitOutcome& outcome);

}  // namespace hcasim

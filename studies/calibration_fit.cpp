#include "studies/calibration_fit.hpp"

#include <nlopt.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "base/error.hpp"

namespace hcasim {
namespace {

double dot_product(const FitVector& a, const FitVector& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

double mean_square(const FitVector& residuals) {
  return dot_product(residuals, residuals) / static_cast<double>(residuals.size());
}

/// A larger misfit than this is no noise but a row that cannot be fitted, which must not hold the others
/// back.
constexpr double most_noise = 0.15;

class TrustRegionSearch {
 public:
  explicit TrustRegionSearch(const FitProblem& problem) : problem_(problem), axes_(problem.axes) {
    for (const FitAxis& axis : axes_) best_.point.push_back(axis.start);
    best_.residuals = problem.residuals_at({best_.point}).front();
  }

  FitOutcome run() {
    constexpr unsigned most_rounds = 30;
    constexpr double exact = 1e-12;
    constexpr double worthwhile = 0.01;
    for (unsigned round = 1; round <= most_rounds && !best_.converged; ++round) {
      measure_slopes();
      // The start is a prior of about half the width, against noise as large as the misfit. So it fades as
      // the fit becomes exact, and biases nothing that the data decide.
      pull_ = 4 * std::min(mean_square(best_.residuals), most_noise * most_noise);
      const double before = cost_at(best_.point, best_.residuals);
      if (before > exact) take_step();
      const double after = cost_at(best_.point, best_.residuals);
      best_.converged = after <= exact || after > before * (1 - worthwhile);
      if (problem_.on_round) problem_.on_round(round, std::sqrt(mean_square(best_.residuals)));
    }
    return best_;
  }

 private:
  double drift(std::size_t axis, double value) const {
    return (value - axes_[axis].start) / axes_[axis].width();
  }

  double cost_at(const FitVector& point, const FitVector& residuals) const {
    double cost = dot_product(residuals, residuals);
    for (std::size_t i = 0; i < point.size(); ++i) cost += pull_ * std::pow(drift(i, point[i]), 2);
    return cost;
  }

  /// The probes go far enough to rise above the roughness of a simulation.
  void measure_slopes() {
    std::vector<FitVector> probes(axes_.size(), best_.point);
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      const FitAxis& axis = axes_[i];
      double step = std::clamp(0.05 * best_.point[i], 0.01 * axis.width(), 0.25 * axis.width());
      if (axis.whole) step = std::ceil(step);
      probes[i][i] += best_.point[i] + step <= axis.high ? step : -step;
    }
    best_.slopes = problem_.residuals_at(probes);
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      const double moved = (probes[i][i] - best_.point[i]) / axes_[i].width();
      for (std::size_t row = 0; row < best_.residuals.size(); ++row)
        best_.slopes[i][row] = (best_.slopes[i][row] - best_.residuals[row]) / moved;
    }
  }

  /// Tries a long and a short step at once, and shorter ones until one gains.
  void take_step() {
    for (; radius_ > 1e-3; radius_ /= 9) {
      const std::vector<FitVector> points{best_linear_point(radius_), best_linear_point(radius_ / 3)};
      const std::vector<FitVector> residuals = problem_.residuals_at(points);
      const std::size_t better = cost_at(points[1], residuals[1]) < cost_at(points[0], residuals[0]) ? 1 : 0;
      if (cost_at(points[better], residuals[better]) >= cost_at(best_.point, best_.residuals)) continue;
      best_.point = points[better];
      best_.residuals = residuals[better];
      radius_ = std::min(1.0, better == 0 ? radius_ * 2 : radius_ * 2 / 3);
      return;
    }
  }

  /// The cost after `step`, which is in widths, as a share of the cost now.
  double linear_cost(std::span<const double> step, double* gradient) const {
    FitVector point = best_.point;
    FitVector residuals = best_.residuals;
    for (std::size_t i = 0; i < step.size(); ++i) {
      point[i] += step[i] * axes_[i].width();
      for (std::size_t row = 0; row < residuals.size(); ++row)
        residuals[row] += step[i] * best_.slopes[i][row];
    }
    const double now = cost_at(best_.point, best_.residuals);
    for (std::size_t i = 0; gradient != nullptr && i < step.size(); ++i)
      gradient[i] = 2 * (dot_product(residuals, best_.slopes[i]) + pull_ * drift(i, point[i])) / now;
    return cost_at(point, residuals) / now;
  }

  FitVector best_linear_point(double radius) {
    FitVector lower;
    FitVector upper;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      lower.push_back(std::max(-radius, (axes_[i].low - best_.point[i]) / axes_[i].width()));
      upper.push_back(std::min(radius, (axes_[i].high - best_.point[i]) / axes_[i].width()));
    }
    const std::unique_ptr<nlopt_opt_s, decltype(&nlopt_destroy)> solver(
        nlopt_create(NLOPT_LD_LBFGS, static_cast<unsigned>(axes_.size())), nlopt_destroy);
    invariant(solver != nullptr, "NLopt could not start");
    nlopt_set_lower_bounds(solver.get(), lower.data());
    nlopt_set_upper_bounds(solver.get(), upper.data());
    nlopt_set_vector_storage(solver.get(), 50);
    nlopt_set_ftol_abs(solver.get(), 1e-12);
    nlopt_set_maxeval(solver.get(), 2000);
    const auto objective = [](unsigned count, const double* step, double* gradient, void* search) {
      return static_cast<const TrustRegionSearch*>(search)->linear_cost({step, count}, gradient);
    };
    nlopt_set_min_objective(solver.get(), objective, this);
    // However it ends, it leaves its best step, and that is simulated before it is believed.
    FitVector step(axes_.size());
    double cost = 0;
    invariant(nlopt_optimize(solver.get(), step.data(), &cost) != NLOPT_INVALID_ARGS,
              "NLopt refused the problem");

    FitVector point;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      const double value =
          std::clamp(best_.point[i] + step[i] * axes_[i].width(), axes_[i].low, axes_[i].high);
      point.push_back(axes_[i].whole ? std::round(value) : value);
    }
    return point;
  }

  const FitProblem& problem_;
  const std::vector<FitAxis>& axes_;
  FitOutcome best_;
  double radius_ = 0.5;
  double pull_ = 0;
};

/// In widths, with a prior of one width that keeps it finite.
std::vector<FitVector> covariance_of(const std::vector<FitVector>& slopes, double noise) {
  const std::size_t count = slopes.size();
  std::vector<FitVector> matrix(count);
  for (std::size_t i = 0; i < count; ++i) {
    for (const FitVector& other : slopes)
      matrix[i].push_back(dot_product(slopes[i], other) / (noise * noise));
    matrix[i][i] += 1;
  }
  // Gauss-Jordan inversion in place. The matrix is positive definite, so it needs no pivoting.
  for (std::size_t i = 0; i < count; ++i) {
    const double pivot = std::exchange(matrix[i][i], 1);
    for (double& value : matrix[i]) value /= pivot;
    for (std::size_t row = 0; row < count; ++row) {
      if (row == i) continue;
      const double factor = std::exchange(matrix[row][i], 0);
      for (std::size_t j = 0; j < count; ++j) matrix[row][j] -= factor * matrix[i][j];
    }
  }
  return matrix;
}

}  // namespace

FitOutcome fit_least_squares(const FitProblem& problem) { return TrustRegionSearch(problem).run(); }

std::vector<AxisCertainty> judge_certainty(std::span<const FitAxis> axes, const FitOutcome& outcome) {
  // No measurement is taken to be better than 1%.
  const double noise = std::clamp(std::sqrt(mean_square(outcome.residuals)), 0.01, most_noise);
  const std::vector<FitVector> covariance = covariance_of(outcome.slopes, noise);
  std::vector<AxisCertainty> certainties;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const double effect = std::sqrt(dot_product(outcome.slopes[i], outcome.slopes[i]));
    const double size = std::max(outcome.point[i] / axes[i].width(), 0.1);
    AxisCertainty& certainty = certainties.emplace_back();
    certainty.has_effect = effect > 1e-6;
    certainty.pinned_alone = noise < effect * std::min(0.5 * size, 0.25);
    const double spread = std::sqrt(covariance[i][i]);
    if (!certainty.pinned_alone || spread < std::min(0.2 * size, 0.25) || spread * effect < 2 * noise)
      continue;

    std::vector<double> ties;
    ties.reserve(axes.size());
    for (std::size_t j = 0; j < axes.size(); ++j)
      ties.push_back(i == j ? 0 : std::abs(covariance[i][j]) / (spread * std::sqrt(covariance[j][j])));
    const double strongest = *std::max_element(ties.begin(), ties.end());
    for (std::size_t j = 0; j < axes.size(); ++j) {
      if (ties[j] > 0.7 * strongest) certainty.confused_with.push_back(j);
    }
  }
  return certainties;
}

}  // namespace hcasim

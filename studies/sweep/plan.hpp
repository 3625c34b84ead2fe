#pragma once

#include <optional>
#include <string>
#include <vector>

#include "studies/sweep/input_watch.hpp"
#include "studies/sweep/sweep_result.hpp"

namespace hcasim {

/// A grid of comparisons. A run is one mode at one point; runs are numbered by point and then by mode.
class SweepPlan {
 public:
  /// `varied` holds the text of each axis. Checks everything but the rules that tie one point's values
  /// together, and simulates nothing. Throws InputError.
  SweepPlan(ComparisonRequest request, const std::vector<std::string>& varied, const Location& where);

  const ComparisonRequest& request() const { return request_; }
  /// Not to be run: it names the server config of every point, so that its input files are the sweep's.
  ComparisonRequest request_with_every_server() const;
  const InputWatch& inputs() const { return inputs_; }
  const std::vector<SweepAxis>& axes() const { return axes_; }
  const std::vector<std::string>& modes() const { return modes_; }
  /// The comparison at the first point, or at another if that one is not valid.
  const Comparison& reference() const { return reference_; }

  std::size_t points() const { return points_; }
  std::size_t runs() const { return points_ * modes_.size(); }
  SweepPoint point(std::size_t index) const { return grid_point(axes_, index); }

  /// On every config. Throws InputError if the point's values do not go together.
  Comparison comparison_at(const SweepPoint& point) const;
  /// None if the mode was not asked for by name and does not apply at that point. Throws InputError.
  std::optional<Job> job(std::size_t run) const;

 private:
  void add_axis(const std::string& text);
  void choose_reference();
  void choose_modes();
  ComparisonRequest request_at(const SweepPoint& point) const;

  ComparisonRequest request_;
  InputWatch inputs_;
  Location where_;
  std::vector<SweepAxis> axes_;
  std::size_t points_;
  SweepPoint reference_point_;
  Comparison reference_;
  std::vector<std::string> modes_;
};

}  // namespace hcasim

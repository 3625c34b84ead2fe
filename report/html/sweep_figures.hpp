#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/html/charts.hpp"
#include "report/sweep_text.hpp"

namespace hcasim::html {

/// A mode of a sweep, and how the page shows it.
struct SweptMode {
  std::string mode;
  std::string label;  ///< Marked if it is a what-if.
  Colour colour;
  bool what_if = false;
};

struct SweptMetric {
  std::string name;
  std::string unit;
  bool spans_decades = false;                ///< Drawn on a logarithmic scale if its values are far apart.
  double (*of)(const RunResult&) = nullptr;  ///< NaN if the run has no such figure.

  std::string title() const { return name + " (" + unit + ")"; }
  /// NaN also if the mode failed or did not run.
  double at(const SweepPoint& point, const SweptMode& mode) const;
};

/// What all the figures of one sweep share.
class SweepView {
 public:
  explicit SweepView(const SweepResult& result);

  /// The mode that wins there; in grey if none does alone.
  SweptMode winner_at(const SweepPoint& point, const SweepContest& contest) const;
  Markup legend() const;

  const SweepResult& sweep;
  std::vector<SweptMode> modes;
  /// Those that are not zero throughout. The first decides which mode is best.
  std::vector<SweptMetric> metrics;
  std::vector<SweepContest> contests;
};

/// A chart for each metric along the first axis.
Markup line_charts(const SweepView& view, const SweepLine& line);

/// Maps of the best mode, and for each metric a heat map for each mode. `plane` has a line for each value of
/// the second axis.
Markup best_mode_maps(const SweepView& view, std::span<const SweepLine> plane);
Markup heat_maps(const SweepView& view, std::span<const SweepLine> plane, const SweptMetric& metric);

}  // namespace hcasim::html

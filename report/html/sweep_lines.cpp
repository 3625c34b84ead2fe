#include <algorithm>
#include <cmath>
#include <limits>

#include "report/html/sweep_figures.hpp"

namespace hcasim::html {
namespace {

/// The first axis, with a tick for each point in rising order. Words are spaced evenly.
struct PlacedLine {
  Axis axis;
  SweepLine points;

  PlacedLine(const SweepAxis& swept, SweepLine line)
      : axis{swept.key, swept.logarithmic}, points(std::move(line)) {
    const auto place = [&](const SweepPoint* point) {
      return swept.dimension ? swept.numbers[point->at.front()] : static_cast<double>(point->at.front());
    };
    std::stable_sort(points.begin(), points.end(),
                     [&](const SweepPoint* a, const SweepPoint* b) { return place(a) < place(b); });
    for (const SweepPoint* point : points)
      axis.ticks.push_back({place(point), swept.values[point->at.front()]});
  }

  /// Halfway from point `i` back to the one before it; an end of the axis if either is missing.
  double border(std::size_t i) const {
    const double before = axis.ticks[std::max<std::size_t>(i, 1) - 1].at;
    const double after = axis.ticks[std::min(i, points.size() - 1)].at;
    return axis.logarithmic ? std::sqrt(before * after) : (before + after) / 2;
  }
};

Band band_of(const SweepView& view, const PlacedLine& line, const SweepContest& contest) {
  Band band{contest.title};
  for (std::size_t i = 0; i < line.points.size(); ++i) {
    const SweptMode mode = view.winner_at(*line.points[i], contest);
    if (i == 0 || mode.label != band.stretches.back().text)
      band.stretches.push_back({line.border(i), 0, mode.label, mode.colour});
    band.stretches.back().to = line.border(i + 1);
  }
  return band;
}

Plot plot_of(const SweepView& view, const PlacedLine& line, const SweptMetric& metric) {
  constexpr double far_apart = 20;
  Plot plot{.x = line.axis, .y = {metric.title()}, .height = 250};
  double least = std::numeric_limits<double>::infinity();
  double most = 0;
  for (const SweptMode& mode : view.modes) {
    PlotSeries& series = plot.series.emplace_back(PlotSeries{mode.label, mode.colour, mode.what_if});
    for (std::size_t i = 0; i < line.points.size(); ++i) {
      const double value = metric.at(*line.points[i], mode);
      series.points.push_back({line.axis.ticks[i].at, value});
      least = std::fmin(least, value);
      most = std::fmax(most, value);
    }
  }
  plot.y.logarithmic = metric.spans_decades && least > 0 && most > far_apart * least;
  for (std::size_t i = 1; i < line.points.size(); ++i) {
    if (sole_leader(line.points[i]->best) != sole_leader(line.points[i - 1]->best))
      plot.marks.push_back(line.border(i));
  }
  return plot;
}

}  // namespace

Markup line_charts(const SweepView& view, const SweepLine& line) {
  if (view.metrics.empty()) return {};
  const PlacedLine placed(view.sweep.axes.front(), line);
  Plot headline = plot_of(view, placed, view.metrics.front());
  headline.height = 520;
  for (const SweepContest& contest : view.contests) headline.bands.push_back(band_of(view, placed, contest));
  Markup others;
  for (const SweptMetric& metric : std::span(view.metrics).subspan(1))
    others += figure(metric.name, plot_of(view, placed, metric));
  return figure(view.legend(), headline,
                headline.marks.empty()
                    ? ""
                    : "Dashed upright lines mark where a mode gains or loses a clear lead.") +
         box("pair", others);
}

}  // namespace hcasim::html

#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "report/html/colours.hpp"
#include "report/html/markup.hpp"

// What a chart shows. The scripts in assets/ draw it.

namespace hcasim::html {

struct AxisTick {
  double at = 0;
  std::string text;
};

struct Axis {
  std::string title;  ///< With the unit.
  bool logarithmic = false;
  std::vector<AxisTick> ticks;  ///< Round numbers if empty.
};

struct ChartRow {
  std::string label;
  Colour colour = neutral;
  bool hatched = false;
  std::vector<double> values;
  std::string text;  ///< Written at its end.
};

/// One of the pieces of a stacked bar.
struct BarPart {
  std::string name;
  Colour colour;
};

/// A horizontal bar for each row.
struct RowChart {
  enum class Kind : std::uint8_t {
    bars,    ///< One value a row.
    phases,  ///< Where it starts, then the length of each Phase, or of each of `parts`.
    ranges,  ///< A whisker's start, a box's start, a mark, the box's end and the whisker's end.
  };

  Kind kind = Kind::bars;
  Axis axis;
  std::vector<ChartRow> rows;
  int row_height = 22;
  std::vector<BarPart> parts;  ///< If they are not the phases of an I/O.
};

struct PlotPoint {
  double x = 0;
  double y = 0;      ///< NaN leaves a gap in a line.
  std::string text;  ///< Its tooltip; the series' name and `y` if empty.
};

struct PlotSeries {
  std::string name;
  Colour colour = neutral;
  bool hollow = false;  ///< With open markers and a dashed line.
  std::vector<PlotPoint> points;
};

/// A stretch of the x axis, coloured in a band above the plot.
struct Stretch {
  double from = 0;
  double to = 0;
  std::string text;
  Colour colour;
};

struct Band {
  std::string title;
  std::vector<Stretch> stretches;
};

struct Plot {
  enum class Kind : std::uint8_t {
    lines,
    named_points,  ///< One point a series, with its name beside it.
    agreement,     ///< Points about the diagonal.
  };

  Kind kind = Kind::lines;
  Axis x;
  Axis y;
  std::vector<PlotSeries> series;
  std::vector<double> marks;  ///< Vertical lines.
  std::vector<Band> bands;
  int height = 300;
};

Markup figure(const Markup& caption, const RowChart& chart, const std::string& note = "");
Markup figure(const Markup& caption, const Plot& plot, const std::string& note = "");

Markup phase_legend();

}  // namespace hcasim::html

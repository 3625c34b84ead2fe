// Heat maps are tables: they print, and their numbers can be read and copied.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "report/html/sweep_figures.hpp"
#include "report/text_table.hpp"

namespace hcasim::html {
namespace {

using Plane = std::span<const SweepLine>;

constexpr std::size_t most_labelled = 10;

struct MapCell {
  std::string text;
  Colour colour;
  std::string style;
};

/// The first axis runs across and the second up. A heavy edge parts two cells whose `best` differs. With more
/// than `most_labelled` columns, a cell's text is only its tooltip.
Markup map_of(const SweepView& view, Plane plane, Leaders SweepPoint::* best,
              const std::function<MapCell(const SweepPoint&)>& cell_of) {
  const SweepAxis& across = view.sweep.axes[0];
  const SweepAxis& up = view.sweep.axes[1];
  const std::size_t columns = across.values.size();
  const std::size_t label_step = ceil_div(columns, most_labelled);
  const bool dense = label_step > 1;
  Markup rows;
  for (std::size_t y = plane.size(); y-- > 0;) {
    Markup row = element("th", up.values[y]);
    for (std::size_t x = 0; x < columns; ++x) {
      const SweepPoint& point = *plane[y][x];
      auto [text, colour, style] = cell_of(point);
      if (colour.is_dark()) style += " dark";
      if (x > 0 && sole_leader(plane[y][x - 1]->*best) != sole_leader(point.*best)) style += " west";
      if (y > 0 && sole_leader(plane[y - 1][x]->*best) != sole_leader(point.*best)) style += " south";
      row += element("td", dense ? "" : text,
                     {{"class", style},
                      {"style", "background-color:" + colour.css()},
                      {"title", dense ? across.values[x] + ": " + text : ""}});
    }
    rows += element("tr", row);
  }
  Markup labels = element("th", {});
  for (std::size_t x = 0; x < columns; x += label_step)
    labels += element("th", across.values[x],
                      {{"colspan", dense ? std::to_string(std::min(label_step, columns - x)) : ""}});
  return element("table", rows + element("tr", labels, {{"class", "foot"}}),
                 {{"class", dense ? "map dense" : "map"}}) +
         element("p", fmt::format("↑ {}   → {}", up.key, across.key), {{"class", "axes"}});
}

/// Places values between 0 and 1, the same for every mode.
class HeatScale {
 public:
  HeatScale(const SweepView& view, Plane plane, const SweptMetric& metric) {
    for (const SweepLine& line : plane) {
      for (const SweepPoint* point : line) {
        for (const SweptMode& mode : view.modes) {
          least_ = std::fmin(least_, metric.at(*point, mode));
          most_ = std::fmax(most_, metric.at(*point, mode));
        }
      }
    }
    logarithmic_ = metric.spans_decades && least_ > 0;
  }

  bool empty() const { return least_ > most_; }
  double share(double value) const {
    if (most_ == least_) return 0;
    return logarithmic_ ? std::log(value / least_) / std::log(most_ / least_)
                        : (value - least_) / (most_ - least_);
  }
  Markup legend(const std::string& unit) const {
    constexpr int steps = 4;
    Markup keys;
    for (int i = 0; i <= (most_ > least_ ? steps : 0); ++i) {
      const double part = static_cast<double>(i) / steps;
      const double value =
          logarithmic_ ? least_ * std::pow(most_ / least_, part) : std::lerp(least_, most_, part);
      keys += keyed(heat_colour(part), rounded_number(value) + " " + unit);
    }
    return box(
        "legend",
        keys +
            element("span", "Bold: this mode is the fastest there. Heavy edges: the fastest mode changes."));
  }

 private:
  double least_ = std::numeric_limits<double>::infinity();
  double most_ = -std::numeric_limits<double>::infinity();
  bool logarithmic_ = false;
};

}  // namespace

Markup best_mode_maps(const SweepView& view, Plane plane) {
  Markup maps = view.legend();
  for (const SweepContest& contest : view.contests) {
    const auto cell = [&](const SweepPoint& point) {
      const SweptMode mode = view.winner_at(point, contest);
      return MapCell{mode.label, mode.colour, mode.what_if ? "hatched" : ""};
    };
    maps +=
        element("figure", element("figcaption", contest.title) + map_of(view, plane, contest.leaders, cell));
  }
  return maps;
}

Markup heat_maps(const SweepView& view, Plane plane, const SweptMetric& metric) {
  const HeatScale scale(view, plane, metric);
  if (scale.empty()) return {};
  Markup maps;
  for (const SweptMode& mode : view.modes) {
    const auto cell = [&](const SweepPoint& point) {
      const double value = metric.at(point, mode);
      if (std::isnan(value)) return MapCell{"–", white};
      return MapCell{rounded_number(value), heat_colour(scale.share(value)),
                     sole_leader(point.best) == mode.mode ? "strong" : ""};
    };
    maps += element("figure", element("figcaption", keyed(mode.colour, mode.label, mode.what_if)) +
                                  map_of(view, plane, &SweepPoint::best, cell));
  }
  return scale.legend(metric.unit) + box("pair", maps);
}

}  // namespace hcasim::html

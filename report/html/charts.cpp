#include "report/html/charts.hpp"

#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

namespace hcasim::html {
namespace {

using nlohmann::json;

/// Seven digits are more than a chart can show, and keep the page small.
json chart_number(double value) {
  return std::isfinite(value) ? json::parse(fmt::format("{:.7g}", value)) : json();
}

json chart_numbers(const std::vector<double>& values) {
  json list = json::array();
  for (const double value : values) list.push_back(chart_number(value));
  return list;
}

json axis_json(const Axis& axis) {
  json ticks = json::array();
  for (const AxisTick& tick : axis.ticks)
    ticks.push_back({{"at", chart_number(tick.at)}, {"text", tick.text}});
  return {{"title", axis.title}, {"logarithmic", axis.logarithmic}, {"ticks", ticks}};
}

json series_json(const PlotSeries& series) {
  json points = json::array();
  for (const PlotPoint& point : series.points) {
    points.push_back({{"x", chart_number(point.x)}, {"y", chart_number(point.y)}});
    if (!point.text.empty()) points.back()["text"] = point.text;
  }
  return {
      {"name", series.name}, {"colour", series.colour.css()}, {"hollow", series.hollow}, {"points", points}};
}

json band_json(const Band& band) {
  json stretches = json::array();
  for (const Stretch& stretch : band.stretches) {
    stretches.push_back({{"from", chart_number(stretch.from)},
                         {"to", chart_number(stretch.to)},
                         {"text", stretch.text},
                         {"colour", stretch.colour.css()},
                         {"dark", stretch.colour.is_dark()}});
  }
  return {{"title", band.title}, {"stretches", stretches}};
}

Markup chart_figure(const Markup& caption, const json& spec, const Axis& shown, int height,
                    const std::string& note) {
  const Markup canvas = element("canvas", {},
                                {{"role", "img"},
                                 {"aria-label", "Chart of " + shown.title},
                                 {"data-chart", spec.dump(-1, ' ', false, json::error_handler_t::replace)}});
  return element("figure", element("figcaption", caption) +
                               element("div", canvas,
                                       {{"class", "chart"}, {"style", fmt::format("height:{}px", height)}}) +
                               (note.empty() ? Markup() : element("p", note, {{"class", "note"}})));
}

}  // namespace

Markup figure(const Markup& caption, const RowChart& chart, const std::string& note) {
  constexpr auto kinds = std::to_array<const char*>({"bars", "phases", "ranges"});
  constexpr int axis_height = 52;
  json spec{{"kind", kinds[static_cast<std::size_t>(chart.kind)]},
            {"axis", axis_json(chart.axis)},
            {"rows", json::array()}};
  for (const ChartRow& row : chart.rows) {
    spec["rows"].push_back({{"label", row.label},
                            {"colour", row.colour.css()},
                            {"hatched", row.hatched},
                            {"values", chart_numbers(row.values)},
                            {"text", row.text}});
  }
  for (const BarPart& part : chart.parts)
    spec["phases"].push_back({{"name", part.name}, {"colour", part.colour.css()}});
  const bool of_io_phases = chart.kind == RowChart::Kind::phases && chart.parts.empty();
  for (std::size_t i = 0; of_io_phases && i < count_of<Phase>; ++i)
    spec["phases"].push_back(
        {{"name", phase_specs()[i].name}, {"colour", colour_of(static_cast<Phase>(i)).css()}});
  return chart_figure(caption, spec, chart.axis,
                      axis_height + chart.row_height * static_cast<int>(chart.rows.size()), note);
}

Markup figure(const Markup& caption, const Plot& plot, const std::string& note) {
  constexpr auto kinds = std::to_array<const char*>({"lines", "named_points", "agreement"});
  json spec{{"kind", kinds[static_cast<std::size_t>(plot.kind)]},
            {"x", axis_json(plot.x)},
            {"y", axis_json(plot.y)},
            {"marks", chart_numbers(plot.marks)},
            {"series", json::array()},
            {"bands", json::array()}};
  for (const PlotSeries& series : plot.series) spec["series"].push_back(series_json(series));
  for (const Band& band : plot.bands) spec["bands"].push_back(band_json(band));
  return chart_figure(caption, spec, plot.y, plot.height, note);
}

Markup phase_legend() {
  Markup keys;
  for (std::size_t i = 0; i < count_of<Phase>; ++i) {
    const MetricSpec& phase = phase_specs()[i];
    keys += element("span", keyed(colour_of(static_cast<Phase>(i)), std::string(phase.name)),
                    {{"title", std::string(phase.meaning)}});
  }
  return box("legend", keys);
}

}  // namespace hcasim::html

// Where the time of an I/O goes: on average, across I/Os, and in a few of them.

#include <fmt/core.h>

#include <algorithm>

#include "report/html/comparison_sections.hpp"
#include "report/html/page.hpp"

namespace hcasim::html {
namespace {

std::vector<double> phases_from(double start, std::span<const double> phases) {
  std::vector<double> values{start};
  values.insert(values.end(), phases.begin(), phases.end());
  return values;
}

double quantile_of(const RunResult& result, double share) {
  const auto& points = result.latency_quantiles;
  const auto found =
      std::find_if(points.begin(), points.end(), [&](const auto& point) { return point[0] >= share; });
  return found == points.end() ? result.latency_us.max : (*found)[1];
}

/// The quantiles are evenly spaced, which gives the tail more room than its share.
Plot quantile_plot(const Entries& entries, const NamedConfig& named) {
  Plot plot{.x = {"Percentile of I/Os"}, .y = {"Latency (µs)", true}};
  for (const Entry& entry : entries) {
    if (entry.result.config != named.name) continue;
    PlotSeries& series =
        plot.series.emplace_back(PlotSeries{entry.label, entry.colour, entry.result.what_if});
    for (const auto& [share, latency] : entry.result.latency_quantiles) {
      const auto at = static_cast<double>(series.points.size());
      series.points.push_back({at, latency});
      if (series.points.size() > plot.x.ticks.size())
        plot.x.ticks.push_back({at, share == 0   ? "min"
                                    : share == 1 ? "max"
                                                 : fmt::format("{:g}", 100 * share)});
    }
  }
  return plot;
}

}  // namespace

Markup breakdown_section(const Entries& entries) {
  RowChart chart{RowChart::Kind::phases, {"Mean time for each I/O (µs)"}};
  for (const Entry& entry : entries)
    chart.rows.push_back(
        entry.row(phases_from(0, entry.result.breakdown_us), time_text(entry.result.latency_us.mean)));

  std::vector<Markup> headings{"Mode"};
  Table meanings("lw", {"Phase", "What it covers"});
  for (const MetricSpec& phase : phase_specs()) {
    headings.emplace_back(std::string(phase.name));
    meanings.add({headings.back(), std::string(phase.meaning)});
  }
  Table table("l" + std::string(count_of<Phase>, 'r'), headings);
  for (const Entry& entry : entries) {
    std::vector<Markup> cells{entry.key()};
    for (const double phase : entry.result.breakdown_us) cells.emplace_back(time_text(phase));
    table.add(cells);
  }
  return section("Where the time goes", figure(phase_legend(), chart) +
                                            folded("The phases in figures",
                                                   table.markup() + meanings.markup(), entries.size() == 1));
}

Markup distribution_section(const Entries& entries, const Comparison& comparison) {
  RowChart ranges{RowChart::Kind::ranges, {"Latency (µs)", true}};
  for (const Entry& entry : entries) {
    std::vector<double> values;
    for (const double share : {0.0, 0.01, 0.5, 0.99, 1.0}) values.push_back(quantile_of(entry.result, share));
    ranges.rows.push_back(entry.row(values, ""));
  }
  Markup plots;
  for (const NamedConfig& named : comparison.configs)
    plots += figure("By percentile, on " + named.name, quantile_plot(entries, named));
  if (entries.size() == 1) return section("Latency distribution", plots);
  const Markup overview = figure("Range", ranges,
                                 "Boxes run from the 1st percentile to the 99th, with a mark at the median; "
                                 "lines reach the extremes.");
  return section("Latency distributions", comparison.configs.size() == 1 ? box("pair", overview + plots)
                                                                         : overview + box("pair", plots));
}

Markup samples_section(const Entries& entries) {
  Markup charts;
  for (const Entry& entry : entries) {
    std::vector<SampleIo> ios = entry.result.sample_ios;
    if (ios.empty()) continue;
    std::stable_sort(ios.begin(), ios.end(),
                     [](const SampleIo& a, const SampleIo& b) { return a.issued_us < b.issued_us; });
    RowChart chart{RowChart::Kind::phases, {"Time (µs)"}, {}, entries.size() == 1 ? 18 : 9};
    for (const SampleIo& io : ios)
      chart.rows.push_back({.values = phases_from(io.issued_us - ios.front().issued_us, io.phases_us)});
    charts += figure(entry.key(), chart);
  }
  if (charts.empty()) return charts;
  const Markup note = element(
      "p", "Consecutive I/Os from the middle of the run, one a row. Each chart has its own time scale.",
      {{"class", "note"}});
  return section("A few I/Os",
                 note + phase_legend() + (entries.size() == 1 ? charts : box("multiples", charts)));
}

}  // namespace hcasim::html

// Where the time of an I/O goes: on average, across I/Os, and in a few of them.

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "report/html/comparison_sections.hpp"
#include "report/html/page.hpp"

namespace hcasim::html {
namespace {

std::vector<double> phases_from(double start_us, std::span<const double> phases_us,
                                const ChartTimeUnit& unit) {
  std::vector<double> values{start_us / unit.microseconds};
  for (const double phase : phases_us) values.push_back(phase / unit.microseconds);
  return values;
}

ChartTimeUnit latency_unit_for(const Entries& entries) {
  double longest = 0;
  for (const Entry& entry : entries) longest = std::max(longest, entry.result.latency_us.mean);
  return time_unit_for(longest);
}

/// The time in which none of the I/Os was in flight is cut out, since at a trace's own pace it would leave
/// them too short to be seen. The I/O after a cut says how long that was.
RowChart samples_chart(std::vector<SampleIo> ios, int row_height) {
  std::stable_sort(ios.begin(), ios.end(),
                   [](const SampleIo& a, const SampleIo& b) { return a.issued_us < b.issued_us; });
  std::vector<std::string> texts;
  double cut_us = ios.front().issued_us;
  double end_us = 0;
  for (SampleIo& io : ios) {
    const double length_us = std::accumulate(io.phases_us.begin(), io.phases_us.end(), 0.0);
    const double idle_us = std::max(io.issued_us - cut_us - end_us, 0.0);
    texts.push_back(idle_us > length_us / 100 ? "after " + time_text(idle_us) : "");
    cut_us += idle_us;
    io.issued_us -= cut_us;
    end_us = std::max(end_us, io.issued_us + length_us);
  }
  const ChartTimeUnit unit = time_unit_for(end_us);
  RowChart chart{RowChart::Kind::phases, {"Time in flight (" + unit.name + ")"}, {}, row_height};
  for (std::size_t i = 0; i < ios.size(); ++i)
    chart.rows.push_back({.values = phases_from(ios[i].issued_us, ios[i].phases_us, unit), .text = texts[i]});
  return chart;
}

double quantile_of(const RunResult& result, double share) {
  const auto& points = result.latency_quantiles;
  const auto found =
      std::find_if(points.begin(), points.end(), [&](const auto& point) { return point[0] >= share; });
  return found == points.end() ? result.latency_us.max : (*found)[1];
}

/// The quantiles are evenly spaced, which gives the tail more room than its share.
Plot quantile_plot(const Entries& entries, const NamedConfig& named) {
  const ChartTimeUnit unit = latency_unit_for(entries);
  Plot plot{.x = {"Percentile of I/Os"}, .y = {"Latency (" + unit.name + ")", true}};
  for (const Entry& entry : entries) {
    if (entry.result.config != named.name) continue;
    PlotSeries& series =
        plot.series.emplace_back(PlotSeries{entry.label, entry.colour, entry.result.what_if});
    for (const auto& [share, latency] : entry.result.latency_quantiles) {
      const auto at = static_cast<double>(series.points.size());
      series.points.push_back({at, latency / unit.microseconds});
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
  const ChartTimeUnit unit = latency_unit_for(entries);
  RowChart chart{RowChart::Kind::phases, {"Mean time for each I/O (" + unit.name + ")"}};
  for (const Entry& entry : entries)
    chart.rows.push_back(
        entry.row(phases_from(0, entry.result.breakdown_us, unit), time_text(entry.result.latency_us.mean)));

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
  const ChartTimeUnit unit = latency_unit_for(entries);
  RowChart ranges{RowChart::Kind::ranges, {"Latency (" + unit.name + ")", true}};
  for (const Entry& entry : entries) {
    std::vector<double> values;
    for (const double share : {0.0, 0.01, 0.5, 0.99, 1.0})
      values.push_back(quantile_of(entry.result, share) / unit.microseconds);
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
    if (entry.result.sample_ios.empty()) continue;
    charts += figure(entry.key(), samples_chart(entry.result.sample_ios, entries.size() == 1 ? 18 : 13));
  }
  if (charts.empty()) return charts;
  const Markup note =
      element("p",
              "Consecutive I/Os from the middle of the run, one a row. Each chart has its own time scale. "
              "Idle time is cut out, and given beside the I/O that follows it.",
              {{"class", "note"}});
  return section("A few I/Os",
                 note + phase_legend() + (entries.size() == 1 ? charts : box("multiples", charts)));
}

}  // namespace hcasim::html

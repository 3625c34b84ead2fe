// How fast each mode is, and what it leaves exposed for that.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include <limits>
#include "report/findings.hpp"
#include "report/html/comparison_sections.hpp"
#include "report/html/page.hpp"
#include "report/text_table.hpp"

namespace hcasim::html {
namespace {

Markup bars_of(const Entries& entries, const char* caption, const char* axis, double RunResult::* value) {
  RowChart chart{.axis = {axis}};
  for (const Entry& entry : entries)
    chart.rows.push_back(entry.row({entry.result.*value}, rounded_number(entry.result.*value)));
  return figure(caption, chart);
}

Markup speed_numbers(const Entries& entries, const Comparison& comparison) {
  const NamedConfig& first = comparison.configs.front();
  const Ranking ranking = ranking_for(first.config);
  const bool several = comparison.configs.size() > 1;
  std::vector<Markup> headings{"Mode", "MB/s", "Mean latency", "p99", "CPU µs per I/O", "Why"};
  if (several) headings.insert(headings.begin() + 2, "Speed against " + first.name);
  Table table(several ? "lrrrrrw" : "lrrrrw", headings);
  for (const Entry& entry : entries) {
    const RunResult& result = entry.result;
    std::vector<Markup> cells{entry.key(),
                              rounded_number(result.throughput_mb_s),
                              time_text(result.latency_us.mean),
                              time_text(result.latency_us.p99),
                              rounded_number(result.cpu_us_per_io),
                              explain(result)};
    if (result.failed_ios != 0) cells.back() += fmt::format("; {} I/Os failed", result.failed_ios);
    if (several) {
      const std::optional<double> gain = gain_over(results_on(comparison, first.name), result, ranking);
      cells.insert(cells.begin() + 2, gain && result.config != first.name ? change_text(*gain) : "");
    }
    table.add(cells, result.failed_ios != 0 ? "bad" : "");
  }
  return table.markup();
}

/// A logarithmic axis has no zero, so that goes a step to the left of the shortest time.
Axis linger_axis(std::span<const RunResult> results) {
  double shortest = std::numeric_limits<double>::infinity();
  double longest = 1;
  for (const RunResult& result : results) {
    if (result.safety.linger_us_max > 0) shortest = std::min(shortest, result.safety.linger_us_max);
    longest = std::max(longest, result.safety.linger_us_max);
  }
  const auto low = static_cast<int>(std::floor(std::log10(std::min(shortest, longest))));
  Axis axis{"Longest that a key outlives its I/O", true, {{std::pow(10, low - 1.5), "not at all"}}};
  for (int power = low; power <= std::ceil(std::log10(longest)); ++power)
    axis.ticks.push_back({std::pow(10, power), time_text(std::pow(10, power))});
  return axis;
}

Markup exposure_plot(const Entries& entries, const Comparison& comparison, const NamedConfig& named) {
  const bool by_latency = ranking_for(named.config) == Ranking::latency;
  Plot plot{.kind = Plot::Kind::named_points,
            .x = linger_axis(comparison.results),
            .y = {by_latency ? "Mean latency (µs)" : "Throughput (MB/s)", by_latency},
            .height = 340};
  for (const Entry& entry : entries) {
    const RunResult& result = entry.result;
    if (result.config != named.name) continue;
    std::string name = shown_mode(result);
    if (result.safety.excess_bytes_max != 0)
      name += fmt::format(" +{}", human_size(result.safety.excess_bytes_max));
    const PlotPoint point{std::max(result.safety.linger_us_max, plot.x.ticks.front().at),
                          figure_of(result, ranking_for(named.config))};
    plot.series.push_back({name, entry.colour, result.what_if, {point}});
  }
  return figure(
      "On " + named.name, plot,
      fmt::format("{} left is best. A size after a name is the most that its keys reach beyond the buffer.",
                  by_latency ? "Bottom" : "Top"));
}

Markup exposure_table(const Entries& entries, const Comparison& comparison) {
  const std::vector<ExposureColumn> columns = exposure_columns(comparison.results);
  std::vector<Markup> headings{"Mode"};
  for (const ExposureColumn& column : columns) headings.emplace_back(std::string(column.page_heading));
  Table table("l" + std::string(columns.size(), 'r'), headings);
  for (const Entry& entry : entries) {
    std::vector<Markup> cells{entry.key()};
    for (const ExposureColumn& column : columns)
      cells.emplace_back(with_micro_sign(column.cell(entry.result)));
    const Safety& safety = entry.result.safety;
    table.add(cells, safety.wrong_page_accesses + safety.violations != 0 ? "bad" : "");
  }
  return table.markup();
}

}  // namespace

Markup speed_section(const Entries& entries, const Comparison& comparison) {
  const Markup charts =
      bars_of(entries, "Throughput", "Throughput (MB/s)", &RunResult::throughput_mb_s) +
      bars_of(entries, "Client CPU", "CPU time for each I/O (µs)", &RunResult::cpu_us_per_io);
  return section("Throughput and CPU", box("pair", charts) + speed_numbers(entries, comparison));
}

Markup exposure_section(const Entries& entries, const Comparison& comparison) {
  if (entries.size() == 1) return section("Cost and exposure", exposure_table(entries, comparison));
  Markup plots;
  for (const NamedConfig& named : comparison.configs) plots += exposure_plot(entries, comparison, named);
  return section("Speed against exposure", plots + exposure_table(entries, comparison));
}

}  // namespace hcasim::html

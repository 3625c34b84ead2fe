// How fast each mode is, and what it leaves exposed for that.

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "report/findings.hpp"
#include "report/html/comparison_sections.hpp"
#include "report/html/page.hpp"
#include "report/program_columns.hpp"
#include "report/text_table.hpp"

namespace hcasim::html {
namespace {

FigureScale scale_for(const Comparison& comparison, Ranking ranking) {
  double largest = 0;
  for (const RunResult& result : comparison.results) largest = std::max(largest, figure_of(result, ranking));
  return {ranking, largest};
}

Markup speed_bars(const Entries& entries, const Comparison& comparison, Ranking ranking) {
  const FigureScale scale = scale_for(comparison, ranking);
  RowChart chart{.axis = {scale.title()}};
  for (const Entry& entry : entries) {
    const double value = figure_of(entry.result, ranking);
    const std::optional<Interval> range = whole_range(comparison.ranges, entry.result);
    std::string text = ranking == Ranking::latency ? human_time(value) : figure_cell(value, ranking);
    if (range) text += fmt::format(" ({})", range_text(*range, ranking));
    chart.rows.push_back(entry.row({value / scale.per_unit}, with_micro_sign(text)));
  }
  return figure(scale.name, chart);
}

Markup cpu_bars(const Entries& entries) {
  const RunResult& first = entries.front().result;
  RowChart chart{.axis = {first.ios == 0 ? "CPU time in all (µs)" : "CPU time for each I/O (µs)"}};
  for (const Entry& entry : entries)
    chart.rows.push_back(entry.row({entry.result.cpu_us_per_io}, rounded_number(entry.result.cpu_us_per_io)));
  return figure(first.ranks.empty() ? "Client CPU" : "The ranks' CPU", chart);
}

/// The one that decides comes first.
std::vector<FigureColumn> number_columns(const Comparison& comparison) {
  using R = const RunResult&;
  const NamedConfig& first = comparison.configs.front();
  const Ranking ranking = ranking_for(first.config);
  std::vector<FigureColumn> columns{
      {"Mean latency", [](R r) { return time_text(r.latency_us.mean); }},
      {"p99", [](R r) { return time_text(r.latency_us.p99); }},
      {"MB/s", [](R r) { return rounded_number(r.throughput_mb_s); }},
      {"CPU µs per I/O", [](R r) { return rounded_number(r.cpu_us_per_io); }},
      {"MPT misses per I/O", [](R r) { return misses_cell(r, Counter::mpt_misses); }},
      {"MTT misses per I/O", [](R r) { return misses_cell(r, Counter::mtt_misses); }}};
  if (ranking == Ranking::throughput) std::rotate(columns.begin(), columns.begin() + 2, columns.begin() + 3);
  const std::span<const RunResult> results = comparison.results;
  if (are_programs(results)) columns = program_columns(results);
  if (std::any_of(results.begin(), results.end(), [](R r) { return r.fairness.has_value(); }))
    columns.insert(columns.end(), {{"Fairness", fairness_cell}, {"MB/s of a client", client_rates_cell}});
  if (ranking == Ranking::run_time) {
    const auto run_time = [](R r) { return figure_cell(r.sim_seconds, Ranking::run_time); };
    columns.insert(columns.begin(), {"Run time", run_time});
  }
  if (comparison.configs.size() > 1) {
    const auto gain_text = [&comparison, &first, ranking](R r) {
      const std::optional<double> gain = gain_over(results_on(comparison, first.name), r, ranking);
      return gain && r.config != first.name ? change_text(*gain) : "";
    };
    columns.insert(columns.begin() + 1, {"Speed against " + first.name, gain_text});
  }
  return columns;
}

Markup speed_numbers(const Entries& entries, const Comparison& comparison) {
  const std::vector<FigureColumn> columns = number_columns(comparison);
  std::vector<Markup> headings{"Mode"};
  for (const FigureColumn& column : columns) headings.emplace_back(column.heading);
  headings.emplace_back("Why");
  Table table("l" + std::string(columns.size(), 'r') + "w", headings);
  for (const Entry& entry : entries) {
    std::vector<Markup> cells{entry.key()};
    for (const FigureColumn& column : columns) cells.emplace_back(with_micro_sign(column.cell(entry.result)));
    cells.emplace_back(with_micro_sign(explain(entry.result)));
    table.add(cells, entry.result.failed_ios != 0 ? "bad" : "");
  }
  return table.markup();
}

/// The reasons for the what-ifs and the ranges.
Markup speed_footnotes(const Comparison& comparison) {
  std::vector<std::string> notes = what_if_notes(comparison.results);
  if (are_programs(comparison.results)) notes.emplace_back(program_columns_note);
  for (const NamedConfig& named : comparison.configs) {
    const std::string place = comparison.configs.size() > 1 ? "On " + named.name + ", " : "";
    for (const std::string& note : range_notes(comparison, named)) notes.push_back(place + note);
  }
  Markup footnotes;
  for (const std::string& note : notes) footnotes += element("p", with_micro_sign(note), {{"class", "note"}});
  return footnotes;
}

/// A logarithmic axis has no zero, so that goes a step to the left of the shortest time.
Axis linger_axis(std::span<const RunResult> results) {
  constexpr double minute = 60e6;
  constexpr double day = 1440 * minute;
  constexpr auto round_times =
      std::to_array<double>({1e-6, 1e-3, 0.01, 0.1, 1, 10, 100, 1e3, 1e4, 1e5, 1e6, 1e7, minute, 10 * minute,
                             60 * minute, day, 10 * day, 100 * day});
  constexpr double step_to_zero = 30;
  double shortest = std::numeric_limits<double>::infinity();
  double longest = 1;
  for (const RunResult& result : results) {
    if (result.safety.linger_us_max > 0) shortest = std::min(shortest, result.safety.linger_us_max);
    longest = std::max(longest, result.safety.linger_us_max);
  }
  std::size_t first = 0;
  while (first + 1 < round_times.size() && round_times[first + 1] <= std::min(shortest, longest)) ++first;
  Axis axis{"Longest that a key outlives its I/O", true, {{round_times[first] / step_to_zero, "not at all"}}};
  for (const double time : std::span(round_times).subspan(first)) {
    axis.ticks.push_back({time, time_text(time)});
    if (time >= longest) break;
  }
  return axis;
}

Markup exposure_plot(const Entries& entries, const Comparison& comparison, const NamedConfig& named) {
  const Ranking ranking = ranking_for(named.config);
  const FigureScale scale = scale_for(comparison, ranking);
  Plot plot{.kind = Plot::Kind::named_points,
            .x = linger_axis(comparison.results),
            .y = {scale.title(), ranking == Ranking::latency},
            .height = 420};
  for (const Entry& entry : entries) {
    const RunResult& result = entry.result;
    if (result.config != named.name) continue;
    std::string name = shown_mode(result);
    if (result.safety.excess_bytes_max != 0)
      name += fmt::format(" +{}", human_size(result.safety.excess_bytes_max));
    const PlotPoint point{std::max(result.safety.linger_us_max, plot.x.ticks.front().at),
                          figure_of(result, ranking) / scale.per_unit};
    plot.series.push_back({name, entry.colour, result.what_if, {point}});
  }
  return figure(
      "On " + named.name, plot,
      fmt::format("{} left is best. A size after a name is the most that its keys reach beyond the buffer.",
                  ranking == Ranking::throughput ? "Top" : "Bottom"));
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
  const std::string scope = exposure_scope(comparison.results);
  return table.markup() + (scope.empty() ? Markup() : element("p", scope, {{"class", "note"}}));
}

}  // namespace

FigureScale::FigureScale(Ranking ranking, double largest) : name("Throughput"), unit("MB/s") {
  if (ranking == Ranking::throughput) return;
  const double microseconds_in_figure = ranking == Ranking::run_time ? 1e6 : 1;
  const ChartTimeUnit time = time_unit_for(largest * microseconds_in_figure);
  name = ranking == Ranking::run_time ? "Run time" : "Mean latency";
  unit = time.name;
  per_unit = time.microseconds / microseconds_in_figure;
}

Markup speed_section(const Entries& entries, const Comparison& comparison) {
  const Ranking ranking = ranking_for(comparison.configs.front().config);
  return section(scale_for(comparison, ranking).name + " and CPU",
                 box("pair", speed_bars(entries, comparison, ranking) + cpu_bars(entries)) +
                     speed_numbers(entries, comparison) + speed_footnotes(comparison));
}

Markup exposure_section(const Entries& entries, const Comparison& comparison) {
  if (entries.size() == 1) return section("Cost and exposure", exposure_table(entries, comparison));
  Markup plots;
  for (const NamedConfig& named : comparison.configs) plots += exposure_plot(entries, comparison, named);
  return section("Speed against exposure", plots + exposure_table(entries, comparison));
}

}  // namespace hcasim::html

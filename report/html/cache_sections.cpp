// Why the caches miss, and how that depends on their size.

#include <fmt/core.h>

#include "report/cache_tables.hpp"
#include "report/findings.hpp"
#include "report/html/comparison_sections.hpp"
#include "report/html/page.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace html {
namespace {

Markup curve_chart(const RunResult& result, const NamedCache& cache) {
  const auto point_at = [&](const CurvePoint& point) {
    const double misses = misses_per_io(result, point.misses);
    return PlotPoint{static_cast<double>(point.entries), misses,
                     fmt::format("{} entries: {}", point.entries, rounded_number(misses))};
  };
  Plot plot{.x = {"Entries", true}, .y = {misses_title(result)}, .height = 260};
  PlotSeries curve{"Fully associative"};
  for (const CurvePoint& point : shown_points(result, cache)) curve.points.push_back(point_at(point));
  const PlotPoint configured = point_at({cache.figures.entries, cache.figures.misses});
  const auto knee = static_cast<double>(knee_of(*cache.figures.curve, result.ios).entries);
  plot.series = {{"As configured", alarm, true, {configured}}, curve};
  plot.marks = {configured.x};
  const Stretch past_knee{knee, curve.points.back().x, fmt::format("{} or more", knee), accent};
  plot.bands = {{"The knee", {{curve.points.front().x, knee, "Larger gains", neutral}, past_knee}}};
  return figure(fmt::format("The {} cache", shown_cache(result, cache)), plot);
}

Page curves_page(const Comparison& comparison, const std::string& command) {
  const RunResult& result = comparison.results.front();
  Page page{.title = fmt::format("The caches under {} on {}", shown_mode(result), result.config),
            .subtitle = describe_workload(comparison),
            .finding = comparison_faults(comparison),
            .command = command};
  page.bad_news = !page.finding.empty();
  for (std::string& sentence : sizing_sentences(result)) page.finding.push_back(std::move(sentence));

  Markup charts = element("p",
                          "Each curve is of a fully associative LRU cache. The dashed line is the size that "
                          "is configured, and the open point on it the misses of the real cache.");
  for (const NamedCache& cache : caches_of(result)) charts += curve_chart(result, cache);
  page.body = section("Misses against size", charts + folded("The figures", table_of(curves_table(result)))) +
              miss_causes_section({{result, shown_mode(result), neutral}}) + assumptions_section(comparison);
  return page;
}

}  // namespace

Markup miss_causes_section(const Entries& entries) {
  Markup tables;
  for (const Entry& entry : entries) {
    const Markup table = table_of(miss_causes_table(entry.result));
    tables += entries.size() == 1 ? table : folded("Under " + entry.label, table);
  }
  Table causes("ll", {"Cause", "Meaning"});
  for (const MetricSpec& cause : miss_cause_specs())
    causes.add({std::string(cause.name), std::string(cause.meaning)});
  return section("Why the caches miss", tables + folded("The causes", causes.markup()));
}

}  // namespace html

std::string caches_page(const Comparison& comparison, const std::string& command) {
  return html::render(html::curves_page(comparison, command));
}

}  // namespace hcasim

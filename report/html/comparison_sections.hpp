#pragma once

#include <string>
#include <vector>

#include "report/html/charts.hpp"
#include "report/html/reports.hpp"
#include "report/node_tables.hpp"

// The parts of the page for `compare` and `run`. One that has nothing to show is empty.

namespace hcasim::html {

/// A result, and how the page shows it.
struct Entry {
  const RunResult& result;
  std::string label;  ///< The mode, marked if it is a what-if; with the config if there are several.
  Colour colour;

  ChartRow row(std::vector<double> values, std::string text) const {
    return {label, colour, result.what_if, std::move(values), std::move(text)};
  }
  Markup key() const { return keyed(colour, label, result.what_if); }
};

using Entries = std::vector<Entry>;

/// How a chart shows the leading figure.
struct FigureScale {
  std::string name;  ///< "Run time".
  std::string unit;
  double per_unit = 1;  ///< What `figure_of` gives for one of that unit.

  /// `largest` is the largest figure that the chart will show.
  FigureScale(Ranking ranking, double largest);
  std::string title() const { return name + " (" + unit + ")"; }
};

Markup speed_section(const Entries& entries, const Comparison& comparison);
Markup breakdown_section(const Entries& entries);
Markup distribution_section(const Entries& entries, const Comparison& comparison);
Markup exposure_section(const Entries& entries, const Comparison& comparison);
Markup samples_section(const Entries& entries);

Markup table_of(const FigureTable& figures);
/// How a program's ranks spend their time.
Markup ranks_section(const Entries& entries);
Markup server_section(const Entries& entries);
Markup nodes_section(const RunResult& result);
Markup miss_causes_section(const Entries& entries);

Markup robustness_section(const Entries& entries, const Robustness& robustness);
Markup sensitivity_section(const Entries& entries, std::span<const ModeSensitivity> sensitivities);
Markup detail_section(const RunResult& result);
Markup assumptions_section(const Comparison& comparison);

}  // namespace hcasim::html

// What only some runs have: the studies of uncertain parameters, and the detail of a single mode.

#include <fmt/core.h>

#include <algorithm>

#include "report/html/comparison_sections.hpp"
#include "report/html/page.hpp"
#include "report/node_figures.hpp"
#include "report/text_table.hpp"
#include "report/uncertainty_text.hpp"

namespace hcasim::html {
namespace {

const Entry& entry_of(const Entries& entries, const std::string& mode) {
  const auto found = std::find_if(entries.begin(), entries.end(),
                                  [&](const Entry& entry) { return entry.result.mode == mode; });
  invariant(found != entries.end(), "a study names a mode that was not compared");
  return *found;
}

/// Those that flipped in some draw, or those that never did.
Markup orderings_table(const Entries& entries, const Robustness& robustness, bool flipped) {
  Table table("llrrrw",
              {"Ahead", "Behind", "Holds", "Ties", "Flips", "Most tied to (rank correlation with the lead)"});
  for (const Ordering& ordering : robustness.orderings) {
    if ((ordering.flips != 0) != flipped) continue;
    table.add({entry_of(entries, ordering.ahead).key(), entry_of(entries, ordering.behind).key(),
               std::to_string(ordering.holds), std::to_string(ordering.ties), std::to_string(ordering.flips),
               influences_text(ordering)});
  }
  return table.markup();
}

Markup commands_of(const RunResult& result) {
  std::vector<Markup> headings{"Command", "Count", "Mean"};
  for (const MetricSpec& phase : command_phase_specs()) headings.emplace_back(std::string(phase.name));
  Table table("lrr" + std::string(count_of<CommandPhase>, 'r'), headings);
  for (const auto& [name, command] : result.commands) {
    std::vector<Markup> cells{name, std::to_string(command.count), time_text(command.mean_us)};
    for (const double phase : command.phases_us) cells.emplace_back(time_text(phase));
    table.add(cells);
  }
  return table.markup();
}

Markup counters_of(const RunResult& result) {
  Table counters("lrrw", {"Counter", "Total", "Per I/O", "Meaning"});
  for (std::size_t i = 0; i < result.counters.size(); ++i) {
    if (result.counters[i] == 0) continue;
    counters.add({std::string(counter_specs()[i].name), std::to_string(result.counters[i]),
                  result.ios == 0 ? "-" : rounded_number(result.per_io(result.counters[i])),
                  std::string(counter_specs()[i].meaning)});
  }
  return counters.markup();
}

Markup commands_and_counters(const RunResult& result) {
  std::string owner = result.nodes.size() > 2 ? "The clients'" : "The client's";
  if (!result.ranks.empty()) owner = "The ranks'";
  Markup sections = section(owner + " commands and counters", commands_of(result) + counters_of(result));
  if (const NodeResult* server = server_of(result)) {
    const RunResult figures = figures_of(*server);
    sections += section("The server's commands and counters", commands_of(figures) + counters_of(figures));
  }
  return sections;
}

}  // namespace

Markup robustness_section(const Entries& entries, const Robustness& robustness) {
  double largest = 0;
  for (const ModeSpread& spread : robustness.spreads) largest = std::max(largest, spread.max);
  const FigureScale scale(robustness.ranking, largest);
  RowChart chart{RowChart::Kind::ranges, {scale.title(), robustness.ranking == Ranking::latency}};
  for (const ModeSpread& spread : robustness.spreads) {
    const double min = spread.min / scale.per_unit;
    const double max = spread.max / scale.per_unit;
    chart.rows.push_back(entry_of(entries, spread.mode)
                             .row({min, min, spread.nominal / scale.per_unit, max, max},
                                  fmt::format("{} to {}", rounded_number(min), rounded_number(max))));
  }
  const std::string note = fmt::format(
      "Boxes span {} draws of {} assumed and fitted parameters, over {}; the mark is at the "
      "nominal values. "
      "Every draw agrees with the {} published figures that bear on this adapter, and {} that did not were "
      "replaced.",
      robustness.draws, robustness.parameters.size(), draw_length_text(robustness), robustness.measurements,
      robustness.rejected);
  const Markup fragile = orderings_table(entries, robustness, true);
  const Markup firm = orderings_table(entries, robustness, false);
  Markup content = figure("Range over plausible parameters", chart, note);
  content += element("p", fragile.empty() ? "No ordering flipped by more than 1% in any draw."
                                          : "These orderings flipped by more than 1% in some draws:") +
             fragile;
  if (!firm.empty()) content += folded("Orderings that never flipped", firm);
  return section("How far to trust the order", content);
}

Markup sensitivity_section(const Entries& entries, std::span<const ModeSensitivity> sensitivities) {
  constexpr std::size_t most_levers = 5;
  Table table("lllrr", {"Mode", "Parameter", "Change", "Speed gained", "CPU saved"});
  for (const auto& [mode, levers] : sensitivities) {
    const Markup key = entry_of(entries, mode).key();
    if (levers.empty()) table.add({key, "no single change helps", "", "", ""});
    for (const Lever& lever : std::span(levers).first(std::min(levers.size(), most_levers))) {
      table.add({&lever == levers.data() ? key : Markup(), element("code", lever.parameter),
                 lever.from + " → " + lever.to, change_text(lever.gain), change_text(lever.cpu_gain)});
    }
  }
  return section("What would help", table.markup());
}

Markup detail_section(const RunResult& result) {
  constexpr double least_shown = 0.005;
  RowChart resources{.axis = {"Busy (% of the run)"}};
  for (const auto& [name, share] : result.utilization) {
    if (share >= least_shown)
      resources.rows.push_back({shown_resource(result, name),
                                name == result.bottleneck ? alarm : neutral,
                                false,
                                {100 * share},
                                percent_text(share)});
  }
  std::stable_sort(resources.rows.begin(), resources.rows.end(),
                   [](const ChartRow& a, const ChartRow& b) { return a.values > b.values; });

  return section("Resources", resources.rows.empty() ? Markup()
                                                     : figure("Utilization", resources,
                                                              result.utilization.contains(result.bottleneck)
                                                                  ? "Red marks the bottleneck."
                                                                  : "")) +
         commands_and_counters(result);
}

}  // namespace hcasim::html

// The ranks of a program, the server, and each node.

#include <fmt/core.h>

#include <algorithm>

#include "report/figures.hpp"
#include "report/html/comparison_sections.hpp"
#include "report/html/page.hpp"
#include "report/node_tables.hpp"

namespace hcasim::html {
namespace {

Markup note_beneath(const std::string& text) {
  return text.empty() ? Markup() : element("p", text, {{"class", "note"}});
}

/// A bar for each of the ranks, split into the parts of its time.
Markup time_split_chart(std::span<const ShownRank> ranks, const std::string& note) {
  const std::array colours{neutral, colour_of(Phase::transfer), colour_of(Phase::registration)};
  double longest_us = 0;
  for (const ShownRank& rank : ranks) longest_us = std::max(longest_us, rank.times.run_us);
  const ChartTimeUnit unit = time_unit_for(longest_us);
  RowChart chart{RowChart::Kind::phases, {"Run time (" + unit.name + ")"}};
  Markup legend;
  for (std::size_t i = 0; i < time_parts.size(); ++i) {
    chart.parts.push_back({std::string(time_parts[i].name), colours[i]});
    legend += keyed(colours[i], chart.parts.back().name);
  }
  for (const auto& [name, times] : ranks) {
    ChartRow row{.label = name, .values = {0}, .text = with_micro_sign(program_time_cell(times.run_us))};
    for (const TimePart& part : time_parts) row.values.push_back(times.*part.us / unit.microseconds);
    chart.rows.push_back(std::move(row));
  }
  return figure(box("legend", legend), chart, note);
}

}  // namespace

Markup table_of(const FigureTable& figures) {
  std::vector<Markup> headings;
  for (std::string heading : figures.headings) {
    if (const std::size_t unit = heading.find(" us"); unit != std::string::npos)
      heading.replace(unit + 1, 1, "µ");
    headings.emplace_back(heading);
  }
  Table table(figures.alignment, headings);
  for (const std::vector<std::string>& row : figures.rows) {
    std::vector<Markup> cells{row.front()};
    for (const std::string& cell : std::span(row).subspan(1)) cells.emplace_back(with_micro_sign(cell));
    table.add(cells);
  }
  return table.markup() + note_beneath(figures.note);
}

Markup ranks_section(const Entries& entries) {
  const std::string heading = "Where the run time goes";
  std::vector<ShownRank> last_ranks;
  Markup tables;
  for (const Entry& entry : entries) {
    const RunResult& result = entry.result;
    if (result.ranks.empty()) continue;
    const Markup table = table_of(ranks_table(result));
    if (entries.size() == 1)
      return section(heading, time_split_chart(shown_ranks(result), "A bar for each rank.") + table);
    last_ranks.push_back({entry.label, *last_rank(result)});
    tables += folded("The ranks under " + entry.label, table);
  }
  if (last_ranks.empty()) return {};
  return section(heading,
                 time_split_chart(last_ranks, "Each bar is that of the rank that ends last.") + tables);
}

Markup server_section(const Entries& entries) {
  std::vector<NamedResult> rows;
  for (const Entry& entry : entries) {
    if (server_of(entry.result) != nullptr) rows.push_back({entry.label, entry.result});
  }
  if (rows.empty()) return {};
  return section("The server", table_of(server_work_table(rows)) + table_of(server_exposure_table(rows)) +
                                   note_beneath("Each row is named for the mode of the clients."));
}

Markup nodes_section(const RunResult& result) {
  return section("Nodes", table_of(nodes_table(result)) + note_beneath(fairness_sentence(result)));
}

}  // namespace hcasim::html

#include "report/comparison_text.hpp"
#include "report/cache_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/node_tables.hpp"
#include "report/program_columns.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

using Row = std::vector<std::string>;

/// Results that others are set against: the same mode there, or its only result.
struct Baseline {
  std::string name;
  std::span<const RunResult> results;
};

std::optional<Baseline> baseline_for(const Comparison& comparison, const NamedConfig& named) {
  const NamedConfig& first = comparison.configs.front();
  const std::span<const RunResult> results = results_on(comparison, first.name);
  if (&named != &first) return Baseline{first.name, results};
  if (results.size() > 1 && results.front().mode == "as_recorded")
    return Baseline{"recorded", results.first(1)};
  return std::nullopt;
}

/// The figure that decides, with its range and its change from the baseline where it has them.
std::vector<FigureColumn> leading_columns(const Comparison& comparison, const NamedConfig& named) {
  const Ranking ranking = ranking_for(named.config);
  std::vector<FigureColumn> columns{{figure_heading(ranking), [ranking](const RunResult& r) {
                                       return figure_cell(figure_of(r, ranking), ranking);
                                     }}};
  if (!range_notes(comparison, named).empty()) {
    columns.push_back({"range", [&comparison, ranking](const RunResult& r) {
                         const std::optional<Interval> range = whole_range(comparison.ranges, r);
                         return range ? range_cell(*range, ranking) : "";
                       }});
  }
  if (const std::optional<Baseline> baseline = baseline_for(comparison, named)) {
    columns.push_back({"vs " + baseline->name, [baseline, ranking](const RunResult& r) {
                         const std::optional<double> gain = gain_over(baseline->results, r, ranking);
                         return gain ? fmt::format("{:+.1f}%", 100 * *gain) : "-";
                       }});
  }
  return columns;
}

std::vector<FigureColumn> speed_columns(const Comparison& comparison, const NamedConfig& named) {
  using R = const RunResult&;
  const Ranking ranking = ranking_for(named.config);
  std::vector<FigureColumn> columns = leading_columns(comparison, named);
  const std::span<const RunResult> results = results_on(comparison, named.name);
  if (are_programs(results)) {
    for (FigureColumn& column : program_columns(results)) columns.push_back(std::move(column));
    return columns;
  }
  if (std::any_of(results.begin(), results.end(), [](R r) { return r.fairness.has_value(); }))
    columns.push_back({"fairness", fairness_cell});
  const auto add = [&](const char* heading, double (*value)(R)) {
    columns.push_back({heading, [value](R r) { return rounded_number(value(r)); }});
  };
  if (ranking != Ranking::latency) add("mean us", [](R r) { return r.latency_us.mean; });
  add("p99 us", [](R r) { return r.latency_us.p99; });
  if (ranking != Ranking::throughput) add("MB/s", [](R r) { return r.throughput_mb_s; });
  add("CPU us/IO", [](R r) { return r.cpu_us_per_io; });
  add("cmds/IO", [](R r) { return r.commands_per_io(); });
  columns.push_back({"MPT miss/IO", [](R r) { return misses_cell(r, Counter::mpt_misses); }});
  columns.push_back({"MTT miss/IO", [](R r) { return misses_cell(r, Counter::mtt_misses); }});
  return columns;
}

/// With the reasons for its what-ifs and ranges beneath it.
std::string speed_table(const Comparison& comparison, const NamedConfig& named) {
  const std::span<const RunResult> results = results_on(comparison, named.name);
  const std::vector<FigureColumn> columns = speed_columns(comparison, named);
  TextTable table("l" + std::string(columns.size(), 'r') + "l");
  Row header{"mode"};
  for (const FigureColumn& column : columns) header.push_back(column.heading);
  header.emplace_back("bottleneck");
  table.add(header);
  for (const RunResult& result : results) {
    Row row{shown_mode(result)};
    for (const FigureColumn& column : columns) row.push_back(column.cell(result));
    row.push_back(result.failed_ios != 0 ? "I/Os failed" : shown_bottleneck(result));
    table.add(row);
  }
  std::string text = table.text();
  if (are_programs(results)) text += fmt::format("  {}\n", program_columns_note);
  for (const std::string& note : what_if_notes(results)) text += wrapped("  " + note, "    ");
  for (const std::string& note : range_notes(comparison, named)) text += wrapped("  " + note, "    ");
  return text;
}

std::string hit_rates_sentence(const RunResult& result) {
  const auto rate = [&](Counter hits, Counter misses) {
    const std::optional<double> share = result.hit_rate(hits, misses);
    return share ? percent_text(*share) : "-";
  };
  return fmt::format("Hit rates: MPT {}, MTT {}.\n", rate(Counter::mpt_hits, Counter::mpt_misses),
                     rate(Counter::mtt_hits, Counter::mtt_misses));
}

constexpr const char* exposure_legend =
    "  excess: the most memory outside an I/O's buffer that the peer could reach with that I/O's keys.\n"
    "  linger: how long those keys went on working after the I/O had returned, or until the run ended.\n"
    "  writable: whether the peer could write to the excess, or through a lingering key.\n"
    "  wrong page: DMA bursts that reached other pages than the program meant, as through a stale "
    "registration.\n"
    "  violations: DMA bursts that succeeded after their key had been revoked.\n";

std::string safety_table(std::span<const RunResult> results) {
  const std::vector<ExposureColumn> columns = exposure_columns(results);
  TextTable table("l" + std::string(columns.size(), 'r'));
  Row header{"mode"};
  for (const ExposureColumn& column : columns) header.emplace_back(column.heading);
  table.add(header);
  for (const RunResult& result : results) {
    Row row{shown_mode(result)};
    for (const ExposureColumn& column : columns) row.push_back(column.cell(result));
    table.add(row);
  }
  const std::string scope = exposure_scope(results);
  return table.text() + exposure_legend + (scope.empty() ? "" : wrapped("  " + scope, "    "));
}

std::string laid_out(const FigureTable& figures) {
  TextTable table(figures.alignment);
  table.add(figures.headings);
  for (const Row& row : figures.rows) table.add(row);
  return table.text() + (figures.note.empty() ? "" : "  " + figures.note + "\n");
}

std::string server_tables(std::span<const RunResult> results) {
  std::vector<NamedResult> rows;
  for (const RunResult& result : results) rows.push_back({shown_mode(result), result});
  return laid_out(server_work_table(rows)) + "\n" + laid_out(server_exposure_table(rows));
}

std::string heading(const Comparison& comparison) {
  std::string text;
  for (const std::string& fault : comparison_faults(comparison)) text += wrapped("FAILED: " + fault, "  ");
  if (!text.empty()) text += "\n";
  text += wrapped(describe_workload(comparison), "  ");
  for (const std::string& line : workload_assumptions(comparison)) text += wrapped(line, "  ");
  return text;
}

std::string notes_text(const Comparison& comparison) {
  std::vector<std::string> notes = comparison_notes(comparison);
  if (const std::vector<std::string> trust = trust_notes(comparison); !trust.empty())
    notes.push_back(join(trust, " "));

  std::string text = "\nNotes\n";
  for (const std::string& note : notes) text += wrapped("  " + note, "    ");
  return text;
}

std::string commands_table(const RunResult& result) {
  if (result.commands.empty()) return "";
  TextTable table("l" + std::string(2 + count_of<CommandPhase>, 'r'));
  Row header{"command", "count", "mean us"};
  for (const MetricSpec& phase : command_phase_specs()) header.emplace_back(phase.name);
  table.add(header);
  for (const auto& [name, command] : result.commands) {
    Row row{name, std::to_string(command.count), rounded_number(command.mean_us)};
    for (const double phase : command.phases_us) row.push_back(rounded_number(phase));
    table.add(row);
  }
  return "\n" + table.text();
}

std::string phases_table(const RunResult& result) {
  if (result.ios == 0) return "";
  TextTable phases("lrrl");
  phases.add({"phase", "mean us", "share", ""});
  for (std::size_t i = 0; i < result.breakdown_us.size(); ++i) {
    const double share = result.latency_us.mean > 0 ? result.breakdown_us[i] / result.latency_us.mean : 0;
    phases.add({std::string(phase_specs()[i].name), rounded_number(result.breakdown_us[i]),
                percent_text(share), std::string(phase_specs()[i].meaning)});
  }
  return "\n" + phases.text();
}

std::string resources_table(const RunResult& result) {
  TextTable resources("lr");
  resources.add({"resource", "busy"});
  for (const auto& [name, share] : result.utilization) {
    if (share >= 0.005) resources.add({shown_resource(result, name), percent_text(share)});
  }
  return "\n" + resources.text();
}

std::string counters_table(const RunResult& result) {
  TextTable counters("lrr");
  counters.add({"counter", "total", result.ios == 0 ? "" : "per I/O"});
  for (std::size_t i = 0; i < result.counters.size(); ++i) {
    if (result.counters[i] == 0) continue;
    counters.add({std::string(counter_specs()[i].name), std::to_string(result.counters[i]),
                  result.ios == 0 ? "" : rounded_number(result.per_io(result.counters[i]))});
  }
  return "\n" + counters.text() + hit_rates_sentence(result);
}

}  // namespace

std::string comparison_text(const Comparison& comparison, std::span<const Verdict> verdicts,
                            const std::string& further_sections) {
  std::string text = heading(comparison);
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    text +=
        verdicts.size() > 1 ? fmt::format("\nVerdict on {}\n", comparison.configs[i].name) : "\nVerdict\n";
    for (const std::string& sentence : verdict_sentences(verdicts[i]))
      text += wrapped("  " + sentence, "    ");
  }
  for (const NamedConfig& named : comparison.configs) {
    const std::span<const RunResult> results = results_on(comparison, named.name);
    text += fmt::format("\nSpeed on {}\n{}\nCost and exposure on {}\n{}", named.name,
                        speed_table(comparison, named), named.name, safety_table(results));
    if (shows_server(comparison))
      text += fmt::format("\nThe server, with clients on {}\n{}", named.name, server_tables(results));
    text += "\nWhy\n";
    TextTable reasons("ll");
    for (const RunResult& result : results) reasons.add({shown_mode(result), explain(result)});
    text += reasons.text("  ");
  }
  return text + further_sections + notes_text(comparison);
}

std::string run_text(const Comparison& comparison) {
  const RunResult& result = comparison.results.front();
  std::string text =
      fmt::format("{}\n{}\n{}\n{}", heading(comparison), speed_table(comparison, comparison.configs.front()),
                  safety_table(comparison.results),
                  wrapped(fmt::format("On {} it is {}.", result.config, explain(result))));
  if (result.fairness) text += wrapped(fairness_sentence(result));
  if (!result.ranks.empty()) text += "\n" + laid_out(ranks_table(result));
  text += "\n" + laid_out(nodes_table(result));
  text += phases_table(result) + commands_table(result) + resources_table(result) + counters_table(result);
  text += "\n" + laid_out(miss_causes_table(result));
  if (const NodeResult* server = server_of(result)) {
    const RunResult figures = figures_of(*server);
    text += "\nThe server\n" + server_tables(comparison.results) + commands_table(figures) +
            counters_table(figures);
  }
  return text + notes_text(comparison);
}

std::string caches_text(const Comparison& comparison) {
  const RunResult& result = comparison.results.front();
  std::string text = fmt::format(
      "{}\nWhy the caches miss, under {} on {}\n{}\n{}, in a fully associative LRU cache\n{}{}\nSizes\n",
      heading(comparison), shown_mode(result), result.config, laid_out(miss_causes_table(result)),
      misses_title(result), laid_out(curves_table(result)), notes_text(comparison));
  for (const std::string& sentence : sizing_sentences(result)) text += wrapped("  " + sentence, "    ");
  return text;
}

}  // namespace hcasim

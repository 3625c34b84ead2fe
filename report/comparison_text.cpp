#include "report/comparison_text.hpp"

#include <fmt/core.h>

#include "base/text.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

using Row = std::vector<std::string>;

std::string hit_percent(const RunResult& result, Counter hits, Counter misses) {
  const std::optional<double> rate = result.hit_rate(hits, misses);
  return rate ? percent_text(*rate) : "-";
}

/// With a `baseline`, a column shows each mode's change from the same mode there, or from its only result.
std::string speed_table(std::span<const RunResult> results, std::span<const RunResult> baseline,
                        const std::string& baseline_name, const Config& config) {
  const bool dependent = config.text("workload.pace") == "dependent";
  Row header{"mode", "MB/s", "mean us", "p99 us", "CPU us/IO", "cmds/IO", "MPT hit", "MTT hit"};
  if (dependent) header.insert(header.begin() + 2, "run time");
  if (!baseline.empty()) header.insert(header.begin() + 2, "vs " + baseline_name);
  TextTable table("l" + std::string(header.size() - 1, 'r') + "l");
  header.emplace_back("bottleneck");
  table.add(header);
  for (const RunResult& result : results) {
    Row row{shown_mode(result),
            rounded_number(result.throughput_mb_s),
            rounded_number(result.latency_us.mean),
            rounded_number(result.latency_us.p99),
            rounded_number(result.cpu_us_per_io),
            rounded_number(result.commands_per_io()),
            hit_percent(result, Counter::mpt_hits, Counter::mpt_misses),
            hit_percent(result, Counter::mtt_hits, Counter::mtt_misses),
            result.bottleneck};
    if (dependent) row.insert(row.begin() + 2, fmt::format("{:.6f} s", result.sim_seconds));
    if (!baseline.empty()) {
      const std::optional<double> gain = gain_over(baseline, result, ranking_for(config));
      row.insert(row.begin() + 2, gain ? fmt::format("{:+.1f}%", 100 * *gain) : "-");
    }
    table.add(row);
  }
  return table.text();
}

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
  return table.text();
}

std::string heading(const Comparison& comparison) {
  std::string text = wrapped(describe_workload(comparison), "  ");
  for (const std::string& line : workload_assumptions(comparison)) text += wrapped(line, "  ");
  return text;
}

std::string notes_text(const Comparison& comparison) {
  std::vector<std::string> notes = comparison_notes(comparison);
  notes.push_back(join(trust_notes(comparison), " "));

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

}  // namespace

std::string comparison_text(const Comparison& comparison, std::span<const Verdict> verdicts,
                            const std::string& further_sections) {
  std::string text = heading(comparison);
  const NamedConfig& first = comparison.configs.front();
  for (const NamedConfig& named : comparison.configs) {
    const std::span<const RunResult> results = results_on(comparison, named.name);
    const bool against_recording =
        &named == &first && results.size() > 1 && results.front().mode == "as_recorded";
    const std::span<const RunResult> baseline =
        &named != &first ? results_on(comparison, first.name) : results.first(against_recording ? 1 : 0);
    text +=
        fmt::format("\nSpeed on {}\n{}\nCost and exposure on {}\n{}\nWhy\n", named.name,
                    speed_table(results, baseline, against_recording ? "recorded" : first.name, named.config),
                    named.name, safety_table(results));
    TextTable reasons("ll");
    for (const RunResult& result : results) reasons.add({shown_mode(result), explain(result)});
    text += reasons.text("  ");
  }
  text += further_sections + notes_text(comparison);
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    text +=
        verdicts.size() > 1 ? fmt::format("\nVerdict on {}\n", comparison.configs[i].name) : "\nVerdict\n";
    for (const std::string& sentence : verdict_sentences(verdicts[i]))
      text += wrapped("  " + sentence, "    ");
  }
  return text;
}

std::string run_text(const Comparison& comparison) {
  const RunResult& result = comparison.results.front();
  std::string text = fmt::format("{}\n{}\n{}\n{}", heading(comparison),
                                 speed_table(comparison.results, {}, "", comparison.configs.front().config),
                                 safety_table(comparison.results),
                                 wrapped(fmt::format("On {} it is {}.", result.config, explain(result))));
  TextTable phases("lrrl");
  phases.add({"phase", "mean us", "share", ""});
  for (std::size_t i = 0; i < result.breakdown_us.size(); ++i) {
    const double share = result.latency_us.mean > 0 ? result.breakdown_us[i] / result.latency_us.mean : 0;
    phases.add({std::string(phase_specs()[i].name), rounded_number(result.breakdown_us[i]),
                percent_text(share), std::string(phase_specs()[i].meaning)});
  }
  TextTable resources("lr");
  resources.add({"resource", "busy"});
  for (const auto& [name, share] : result.utilization) {
    if (share >= 0.005) resources.add({name, percent_text(share)});
  }
  TextTable counters("lrr");
  counters.add({"counter", "total", "per I/O"});
  for (std::size_t i = 0; i < result.counters.size(); ++i) {
    if (result.counters[i] != 0)
      counters.add({std::string(counter_specs()[i].name), std::to_string(result.counters[i]),
                    rounded_number(result.per_io(result.counters[i]))});
  }
  return fmt::format("{}\n{}{}\n{}\n{}{}", text, phases.text(), commands_table(result), resources.text(),
                     counters.text(), notes_text(comparison));
}

}  // namespace hcasim

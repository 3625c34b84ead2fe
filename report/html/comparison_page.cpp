#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/findings.hpp"
#include "report/html/comparison_sections.hpp"
#include "report/html/page.hpp"
#include "report/node_figures.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace html {
namespace {

/// By mode and then by config, so that one mode's adapters stand side by side.
Entries entries_of(const Comparison& comparison) {
  Entries entries;
  ModeColours colours;
  std::vector<std::string> modes;
  for (const RunResult& result : comparison.results) {
    if (std::find(modes.begin(), modes.end(), result.mode) == modes.end()) modes.push_back(result.mode);
  }
  for (const std::string& mode : modes) {
    for (const RunResult& result : comparison.results) {
      if (result.mode != mode) continue;
      const std::string place = comparison.configs.size() > 1 ? " on " + result.config : "";
      entries.push_back({result, shown_mode(result) + place, colours.of(mode)});
    }
  }
  return entries;
}

std::vector<std::string> single_run_finding(const ComparisonFindings& findings) {
  const Comparison& comparison = findings.comparison;
  const RunResult& result = comparison.results.front();
  const NamedConfig& named = comparison.configs.front();
  const Ranking ranking = ranking_for(named.config);
  std::vector<std::string> sentences{
      fmt::format("{} runs {} and {}.", shown_mode(result), speed_phrase(result, ranking),
                  with_micro_sign(cpu_phrase(result))),
      fmt::format("It is {}.", explain(result))};
  for (std::string& note : what_if_notes(comparison.results)) sentences.push_back(std::move(note));
  for (std::string& note : range_notes(comparison, named)) sentences.push_back(std::move(note));
  if (!findings.verdicts.empty() && !findings.verdicts.front().terms.empty()) {
    const Verdict& verdict = findings.verdicts.front();
    sentences.push_back(
        fmt::format("It {} {}.", verdict.fastest_safe != nullptr ? "meets" : "does not meet", verdict.terms));
  }
  return sentences;
}

std::vector<std::string> comparison_finding(const ComparisonFindings& findings) {
  const Comparison& comparison = findings.comparison;
  if (comparison.results.size() == 1) return single_run_finding(findings);
  if (findings.verdicts.size() == 1) return verdict_sentences(findings.verdicts.front());
  std::vector<std::string> sentences;
  sentences.reserve(findings.verdicts.size());
  for (std::size_t i = 0; i < findings.verdicts.size(); ++i)
    sentences.push_back(fmt::format("On {}. {}", comparison.configs[i].name,
                                    join(verdict_sentences(findings.verdicts[i]), " ")));
  return sentences;
}

Page page_of(const ComparisonFindings& findings) {
  const Comparison& comparison = findings.comparison;
  const Entries entries = entries_of(comparison);
  const bool single = entries.size() == 1;
  std::vector<std::string> configs;
  configs.reserve(comparison.configs.size());
  for (const NamedConfig& named : comparison.configs) configs.push_back(named.name);

  Page page{.title = fmt::format("{} on {}", single ? entries.front().label : "Registration modes",
                                 join(configs, ", ")),
            .subtitle = describe_workload(comparison),
            .finding = comparison_finding(findings),
            .command = findings.command};
  const std::vector<std::string> faults = comparison_faults(comparison);
  page.finding.insert(page.finding.begin(), faults.begin(), faults.end());
  page.bad_news = !faults.empty();
  const bool has_ios =
      std::any_of(entries.begin(), entries.end(), [](const Entry& entry) { return entry.result.ios != 0; });
  page.body = speed_section(entries, comparison) + ranks_section(entries);
  if (has_ios) page.body += breakdown_section(entries) + distribution_section(entries, comparison);
  page.body += exposure_section(entries, comparison);
  if (single || shows_server(comparison)) page.body += server_section(entries);
  page.body += miss_causes_section(entries) + samples_section(entries);
  if (single) page.body += nodes_section(entries.front().result) + detail_section(entries.front().result);
  if (findings.robustness != nullptr) page.body += robustness_section(entries, *findings.robustness);
  page.body += sensitivity_section(entries, findings.sensitivities);
  page.body += assumptions_section(comparison);
  return page;
}

}  // namespace

Markup assumptions_section(const Comparison& comparison) {
  std::vector<std::string> notes = workload_assumptions(comparison);
  for (std::string& note : comparison_notes(comparison)) notes.push_back(std::move(note));
  for (std::string& note : trust_notes(comparison)) notes.push_back(std::move(note));
  return assumptions_section(notes, comparison.configs);
}

}  // namespace html

std::string comparison_page(const ComparisonFindings& findings) {
  return html::render(html::page_of(findings));
}

}  // namespace hcasim

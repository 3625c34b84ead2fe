#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/check_output.hpp"
#include "report/check_wording.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

constexpr std::size_t rows_shown = 50;
constexpr std::size_t passing_rows_shown = 10;
constexpr std::size_t rows_shown_of_cause = 6;

std::string checked_rows_table(std::span<const CheckedRow* const> rows, const std::string& indent) {
  TextTable table("rllrrlrrll");
  table.add({"line", "config", "row", "expected", "predicted", "unit", "error", "allowed", "use", ""});
  for (const CheckedRow* row : rows) {
    const Measurement& measured = row->measurement;
    table.add({std::to_string(measured.where.line), measured.config, measured.label(),
               expected_text(measured), fmt::format("{:.5g}", row->predicted),
               std::string(measured.unit.name), change_text(row->error),
               fmt::format("{:g}%", row->tolerance * 100), std::string(name_of(measured.use)),
               row->pass ? "ok" : "FAIL"});
  }
  return table.text(indent);
}

/// The rows worst first, and under them the causes.
std::string listed_rows_text(const CheckResult& result, bool every_row) {
  std::vector<const CheckedRow*> rows = worst_first(result.rows);
  if (!every_row) rows.resize(std::max(summarize_errors(result.rows).failed, passing_rows_shown));
  std::string text = checked_rows_table(rows, "");
  if (rows.size() < result.rows.size())
    text += fmt::format("... and {} more that pass; --all shows them\n", result.rows.size() - rows.size());
  if (result.causes.empty()) return text;
  text += "\nCauses:\n";
  for (const FailureGroup& group : failure_groups(result)) text += fmt::format("  {}\n", group.heading);
  return text;
}

std::string rows_by_cause_text(const CheckResult& result) {
  std::vector<std::string> parts;
  for (const FailureGroup& group : failure_groups(result)) {
    const std::size_t shown = std::min(group.rows.size(), rows_shown_of_cause);
    std::string text = group.heading + "\n" + checked_rows_table(std::span(group.rows).first(shown), "  ");
    if (shown < group.rows.size())
      text += fmt::format("  ... and {} more; --all shows them\n", group.rows.size() - shown);
    parts.push_back(std::move(text));
  }
  return join(parts, "\n");
}

std::string error_summary_text(std::span<const CheckedRow> rows) {
  TextTable table("lrrr");
  table.add({"error of", "rows", "median", "worst"});
  const auto add = [&](const std::string& name, const ErrorSummary& summary) {
    table.add({name, std::to_string(summary.rows), fine_percent_text(summary.median),
               fine_percent_text(summary.worst)});
  };
  for (const RowUse use : {RowUse::fit, RowUse::check}) {
    const ErrorSummary whole = summarize_errors(rows, use);
    if (whole.rows != 0) add(fmt::format("{} rows", name_of(use)), whole);
    for (const RowGroup group : {RowGroup::data_path, RowGroup::registration}) {
      const ErrorSummary part = summarize_errors(rows, use, group);
      if (part.rows != 0 && part.rows != whole.rows) add(fmt::format("  {}", name_of(group)), part);
    }
  }
  return table.text();
}

}  // namespace

std::string check_text(const CheckResult& result, bool every_row) {
  const bool shows_all = every_row || result.rows.size() <= rows_shown;
  std::string text =
      shows_all || result.causes.empty() ? listed_rows_text(result, shows_all) : rows_by_cause_text(result);
  text += "\n" + error_summary_text(result.rows) + "\n";
  for (const UncoveredCommands& uncovered : result.uncovered)
    text += wrapped(
        fmt::format("Commands not covered on {}: {}", uncovered.config, join(uncovered.commands, ", ")),
        "  ");
  return text + check_verdict(result) + "\n";
}

}  // namespace hcasim

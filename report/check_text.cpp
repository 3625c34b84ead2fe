#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/check_output.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

constexpr std::size_t rows_shown = 50;
constexpr std::size_t passing_rows_shown = 10;

std::string checked_rows_text(const CheckResult& result, bool every_row) {
  std::vector<const CheckedRow*> rows = worst_first(result.rows);
  if (!every_row && rows.size() > rows_shown)
    rows.resize(std::max(summarize_errors(result.rows).failed, passing_rows_shown));

  TextTable table("rllrrlrrll");
  table.add({"line", "config", "row", "expected", "predicted", "unit", "error", "allowed", "use", ""});
  for (const CheckedRow* row : rows) {
    const Measurement& measured = row->measurement;
    table.add({std::to_string(measured.where.line), measured.config, measured.label(),
               fmt::format("{:.5g}", measured.value), fmt::format("{:.5g}", row->predicted),
               std::string(measured.unit.name), change_text(row->error),
               fmt::format("{:g}%", row->tolerance * 100), std::string(name_of(measured.use)),
               row->pass ? "ok" : "FAIL"});
  }
  const std::size_t left_out = result.rows.size() - rows.size();
  return table.text() +
         (left_out == 0 ? "" : fmt::format("... and {} more that pass; --all shows them\n", left_out));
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
  std::string text = checked_rows_text(result, every_row) + "\n" + error_summary_text(result.rows) + "\n";
  for (const UncoveredCommands& uncovered : result.uncovered)
    text += wrapped(
        fmt::format("Commands not covered on {}: {}", uncovered.config, join(uncovered.commands, ", ")),
        "  ");
  const ErrorSummary all = summarize_errors(result.rows);
  return text + (all.failed == 0
                     ? fmt::format("Passed: {0} of {0} rows within tolerance.\n", all.rows)
                     : fmt::format("FAILED: {} of {} rows out of tolerance.\n", all.failed, all.rows));
}

}  // namespace hcasim

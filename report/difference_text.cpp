#include <fmt/core.h>

#include <algorithm>

#include "report/check_output.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

constexpr std::size_t moved_rows_shown = 20;

std::string changed_parameters_text(std::span<const ChangedParameter> parameters) {
  TextTable table("lrrl");
  table.add({"parameter", "before", "after"});
  for (const ChangedParameter& parameter : parameters)
    table.add({parameter.name, parameter.before, parameter.after,
               parameter.config.empty() ? "" : "of " + parameter.config});
  return table.text();
}

std::string moved_rows_text(std::span<const MovedRow> rows, bool every_row) {
  const auto figure = [](std::optional<double> value) { return value ? fmt::format("{:.5g}", *value) : "-"; };
  const bool several_configs = std::any_of(rows.begin(), rows.end(), [&](const MovedRow& row) {
    return row.before && row.measurement.config != rows.front().measurement.config;
  });
  std::vector<const MovedRow*> shown;
  for (const MovedRow& row : rows) shown.push_back(&row);
  if (!every_row && shown.size() > moved_rows_shown) {
    // Under load, a phase that takes next to nothing moves by a vast share with any change.
    std::stable_partition(shown.begin(), shown.end(), [](const MovedRow* row) {
      return !row->measurement.phase || !row->measurement.depth;
    });
    shown.resize(moved_rows_shown);
  }
  TextTable table("lrrlr");
  table.add({"row", "before", "after", "unit", "change"});
  for (const MovedRow* row : shown) {
    const Measurement& measured = row->measurement;
    const std::optional<double> change = row->change();
    const std::string unpaired = row->before ? "gone" : "new";
    table.add({(several_configs ? measured.config + ": " : "") + measured.label() +
                   (measured.limit ? " (budget)" : ""),
               figure(row->before), figure(row->after), std::string(measured.unit.name),
               change ? change_text(*change) : unpaired});
  }
  if (shown.size() == rows.size()) return table.text();
  return table.text() + fmt::format("... and {} more; --all shows them\n", rows.size() - shown.size());
}

}  // namespace

std::string difference_text(const Difference& difference, bool every_row) {
  if (difference.empty())
    return fmt::format("Nothing moved between {} and {}.\n", difference.before, difference.after);
  std::string text;
  if (!difference.parameters.empty()) text += changed_parameters_text(difference.parameters) + "\n";
  if (!difference.rows.empty()) text += moved_rows_text(difference.rows, every_row) + "\n";
  const auto unpaired = static_cast<std::size_t>(std::count_if(
      difference.rows.begin(), difference.rows.end(), [](const MovedRow& row) { return !row.change(); }));
  text += fmt::format("Parameters that differ: {}. Rows that moved: {} of {}.", difference.parameters.size(),
                      difference.rows.size() - unpaired, difference.rows_compared);
  return text + (unpaired == 0 ? "\n" : fmt::format(" Rows that only one side has: {}.\n", unpaired));
}

}  // namespace hcasim

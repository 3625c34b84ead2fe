#include <fmt/core.h>

#include <algorithm>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "report/check_output.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

/// The rows that share a table.
struct BenchSection {
  ExperimentKind kind = ExperimentKind::command;
  bool counts_operations = false;

  bool holds(const Experiment& experiment) const {
    return experiment.kind == kind && experiment.counts_operations == counts_operations;
  }
};

std::vector<std::string> bench_header(BenchSection section) {
  const ExperimentKind kind = section.kind;
  if (section.counts_operations) return {"rate", "size", "in flight", "Mop/s"};
  if (kind == ExperimentKind::verb) return {"verb", "size", "load", "us"};
  if (kind == ExperimentKind::latency) return {"latency", "size", "load", "us"};
  if (kind == ExperimentKind::bandwidth) return {"bandwidth", "size", "window", "MB/s"};
  if (kind == ExperimentKind::workload) return {"workload", "size", "threads", "MB/s"};
  std::vector<std::string> header{"command", "size", "load", "us"};
  if (kind == ExperimentKind::queueing) header = {"queueing", "size", "callers", "us"};
  for (const MetricSpec& phase : command_phase_specs()) header.emplace_back(phase.name);
  return header;
}

int bench_decimals(const Measurement& row) {
  if (row.experiment->counts_operations) return 3;
  return row.unit.is_rate ? 1 : 2;
}

/// The line of the row that `rows` starts with, and of the phases that follow it. Its last
/// `common_overrides` are those of every row, and are not shown.
std::vector<std::string> bench_line(std::span<const Measurement> rows, std::size_t common_overrides) {
  const Measurement& row = rows.front();
  Measurement name{
      .set = row.set, .experiment = row.experiment, .mode = row.mode, .statistic = row.statistic};
  name.set.resize(row.set.size() - common_overrides);
  std::vector<std::string> line{name.label(), row.size ? human_size(*row.size) : "",
                                row.depth ? std::to_string(*row.depth) : ""};
  for (std::size_t i = 0; i < rows.size() && (i == 0 || rows[i].phase); ++i)
    line.push_back(fmt::format("{:.{}f}", rows[i].value, bench_decimals(row)));
  return line;
}

std::string bench_text_of_config(std::span<const Measurement> rows) {
  std::string text;
  bool has_load = false;
  using enum ExperimentKind;
  for (const BenchSection section : std::to_array<BenchSection>(
           {{command}, {queueing}, {verb}, {latency}, {bandwidth}, {bandwidth, true}, {workload}})) {
    TextTable table("lrrrrrrrrr");
    table.add(bench_header(section));
    bool has_rows = false;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (!section.holds(*rows[i].experiment) || rows[i].phase) continue;
      table.add(bench_line(rows.subspan(i), rows.front().set.size()));
      has_rows = true;
      has_load |= rows[i].depth && !rows[i].unit.is_rate && !rows[i].experiment->counts_callers();
    }
    if (has_rows) text += (text.empty() ? "" : "\n") + table.text();
  }
  return has_load
             ? text + "\nLoad is the number of RDMAs that another connection keeps in flight meanwhile.\n"
             : text;
}

}  // namespace

std::string bench_text(std::span<const Measurement> rows) {
  if (rows.front().config == rows.back().config) return bench_text_of_config(rows);
  std::vector<std::string> parts;
  for (auto first = rows.begin(); first != rows.end();) {
    const auto last =
        std::find_if(first, rows.end(), [&](const Measurement& row) { return row.config != first->config; });
    parts.push_back(fmt::format("== {}\n\n{}", first->config, bench_text_of_config({first, last})));
    first = last;
  }
  return join(parts, "\n");
}

}  // namespace hcasim

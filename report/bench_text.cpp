#include <fmt/core.h>

#include "base/quantity.hpp"
#include "report/check_output.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

std::vector<std::string> bench_header(ExperimentKind kind) {
  if (kind == ExperimentKind::verb) return {"verb", "size", "load", "us"};
  if (kind == ExperimentKind::latency) return {"latency", "size", "load", "us"};
  if (kind == ExperimentKind::bandwidth) return {"bandwidth", "size", "window", "MB/s"};
  if (kind == ExperimentKind::workload) return {"workload", "size", "threads", "MB/s"};
  std::vector<std::string> header{"command", "size", "load", "us"};
  for (const MetricSpec& phase : command_phase_specs()) header.emplace_back(phase.name);
  return header;
}

/// The line of the row that `rows` starts with, and of the phases that follow it.
std::vector<std::string> bench_line(std::span<const Measurement> rows) {
  const Measurement& row = rows.front();
  const Measurement name{.experiment = row.experiment, .mode = row.mode, .statistic = row.statistic};
  std::vector<std::string> line{name.label(), row.size ? human_size(*row.size) : "",
                                row.depth ? std::to_string(*row.depth) : ""};
  for (std::size_t i = 0; i < rows.size() && (i == 0 || rows[i].phase); ++i)
    line.push_back(fmt::format("{:.{}f}", rows[i].value, row.unit.is_rate ? 1 : 2));
  return line;
}

}  // namespace

std::string bench_text(std::span<const Measurement> rows) {
  std::string text;
  bool has_load = false;
  for (const ExperimentKind kind : {ExperimentKind::command, ExperimentKind::verb, ExperimentKind::latency,
                                    ExperimentKind::bandwidth, ExperimentKind::workload}) {
    TextTable table("lrrrrrrrrr");
    table.add(bench_header(kind));
    bool has_rows = false;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].experiment->kind != kind || rows[i].phase) continue;
      table.add(bench_line(rows.subspan(i)));
      has_rows = true;
      has_load |= rows[i].depth && !rows[i].unit.is_rate;
    }
    if (has_rows) text += (text.empty() ? "" : "\n") + table.text();
  }
  return has_load
             ? text + "\nLoad is the number of RDMAs that another connection keeps in flight meanwhile.\n"
             : text;
}

}  // namespace hcasim

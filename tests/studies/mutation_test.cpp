// Proves that the baselines notice a change, as docs/latency-gate.md says.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "base/text_file.hpp"
#include "studies/check.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/paths.hpp"

namespace hcasim::test {
namespace {

bool is_gated(const ParamSpec& spec) {
  const std::string family = split(spec.name, '.').front();
  return (family == "firmware" || family == "tpt" || family == "bind" || family == "bus") && spec.dimension &&
         (spec.kind == ParamKind::cost || spec.kind == ParamKind::size || spec.kind == ParamKind::rate);
}

/// The amounts that the docs state.
double mutated_value(const ParamSpec& spec, double value) {
  constexpr double hundred_ns = 1e5;
  if (spec.name.ends_with(".base")) return 1.05 * value;
  if (spec.kind == ParamKind::cost) return value == 0 ? hundred_ns : 2 * value;
  if (value == 0) return 1;
  return value / 2 >= std::max(spec.min, 1.0) ? value / 2 : 2 * value;
}

/// Whether a row of the docs' table of what is not covered names the parameter and the adapter.
bool is_excused(const std::string& name, const std::string& adapter) {
  static const std::vector<std::string> lines =
      split(read_text_file(source_path("docs/latency-gate.md")), '\n');
  return std::any_of(lines.begin(), lines.end(), [&](const std::string& line) {
    const std::vector<std::string> cells = split(line, '|');
    return cells.size() == 5 && cells[1].find("`" + name + "`") != std::string::npos &&
           (cells[2] == "Both" || lower_case(cells[2]) == adapter);
  });
}

/// The experiments to try, the cheap and likely ones first, so that few need to run.
std::vector<std::string> likely_witnesses(const std::string& name) {
  const std::vector<std::string> parts = split(name, '.');
  if (parts[0] == "firmware") return {parts.size() == 3 ? parts[1] : "command_queue_full"};
  if (parts[0] == "bind") return {"mw_bind"};
  if (name.ends_with("_cache.entries")) return {"read_rate", "write_rate"};
  return {"dma_read_lat", "SYNC_TPT", "dma_read_bw", "dma_write_bw", "read_lat", "write_lat", "read_rate"};
}

bool fails_a_row(const MeasurementTable& baseline, const Override& change, const std::string& experiment) {
  MeasurementTable table{baseline.name};
  // Under load, some row moves by chance with any change, which would prove nothing.
  std::copy_if(baseline.rows.begin(), baseline.rows.end(), std::back_inserter(table.rows),
               [&](const Measurement& row) {
                 return row.experiment->name == experiment &&
                        (!row.depth || row.unit.is_rate || row.experiment->counts_callers());
               });
  return !table.rows.empty() && !check_table(table, {.set = {change}}, {}, 2).passed();
}

TEST_CASE(
    "a change to any firmware, TPT, bind or bus parameter fails a row of the baseline, or the docs say why "
    "not",
    "[long]") {
  const std::string adapter = GENERATE("tavor", "arbel");
  const MeasurementTable baseline = read_measurements(source_path("configs/baselines/" + adapter + ".csv"));
  const Config config = load_config({.adapter = adapter});
  std::size_t proved = 0;
  for (const ParamSpec& spec : config.schema().specs()) {
    if (!is_gated(spec) || is_excused(spec.name, adapter)) continue;
    const std::vector<std::string> witnesses = likely_witnesses(spec.name);
    if (why_adapter_cannot_run(find_experiment(witnesses.front(), {}), config)) continue;
    const Override change{fmt::format(
        "{}={}", spec.name,
        format_quantity({mutated_value(spec, config.number(spec.name))}, spec.dimension.value()))};
    INFO(adapter << " with " << change.assignment);
    CHECK(std::any_of(witnesses.begin(), witnesses.end(),
                      [&](const std::string& witness) { return fails_a_row(baseline, change, witness); }));
    ++proved;
  }
  CHECK(proved >= 60);  // About 50 commands, and 20 other parameters.
}

}  // namespace
}  // namespace hcasim::test

#include "report/listings.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <functional>
#include "base/params/config_file.hpp"
#include "base/text.hpp"
#include "report/text_table.hpp"
#include "testbench/experiments/experiment.hpp"
#include "testbench/results/result_json.hpp"
#include "testbench/runner/known_modes.hpp"
#include "traces/trace.hpp"

namespace hcasim {
namespace {

Listing list_modes() {
  Listing listing{.columns = {"name", "consumers", "description"}};
  for (const ModeInfo& mode : known_modes()) {
    std::string consumers = mode.applies(false) ? "kernel" : "user";
    if (mode.applies(false) && mode.applies(true)) consumers = "kernel, user";
    listing.rows.push_back(
        {std::string(mode.name), consumers,
         fmt::format("{}{}", mode.is_what_if() ? "(what-if on mthca) " : "", mode.summary)});
  }
  return listing;
}

Listing list_shipped(ConfigKind kind) {
  Listing listing{.columns = {"name", "description"}};
  for (const std::string& name : shipped_config_names(kind))
    listing.rows.push_back({name, read_config_chain(name, kind, {}).back().description});
  return listing;
}

Listing list_formats() {
  Listing listing{.columns = {"name", "as", "description"}};
  for (const TraceFormat& format : trace_formats())
    listing.rows.push_back(
        {std::string(format.name), std::string(format.preset), std::string(format.description)});
  return listing;
}

Listing list_experiments() {
  static constexpr auto kinds =
      std::to_array<std::string_view>({"command", "verb", "latency", "bandwidth", "workload", "queueing"});
  Listing listing{.columns = {"name", "kind", "sizes"}};
  for (const Experiment& experiment : all_experiments()) {
    std::vector<std::string> sizes(experiment.sizes.size());
    std::transform(experiment.sizes.begin(), experiment.sizes.end(), sizes.begin(), [](std::uint64_t size) {
      return format_quantity({static_cast<double>(size)}, Dimension::size);
    });
    listing.rows.push_back({std::string(experiment.name),
                            std::string(kinds.at(static_cast<std::size_t>(experiment.kind))),
                            join(sizes, ",")});
  }
  return listing;
}

std::string limits_of(const ParamSpec& spec) {
  if (!spec.dimension) return "";
  return fmt::format("{} to {}{}", format_quantity({spec.min}, *spec.dimension),
                     format_quantity({spec.max}, *spec.dimension),
                     spec.power_of_two ? ", a power of two" : "");
}

Listing list_params(const Config& config) {
  Listing listing{
      .columns = {"name", "value", "unit", "basis", "meaning", "range", "limits", "source", "kind"}};
  for (const ParamSpec& spec : config.schema().specs()) {
    const Setting& setting = config.setting(spec.name);
    listing.rows.push_back(
        {spec.name, setting.text, spec.unit(), std::string(name_of(setting.basis)), spec.meaning,
         setting.range ? fmt::format("{} to {}", setting.range->low, setting.range->high) : "",
         limits_of(spec), setting.source, std::string(name_of(spec.kind))});
  }
  std::sort(listing.rows.begin(), listing.rows.end());
  return listing;
}

Listing list_metrics() {
  Listing listing{.columns = {"name", "unit", "meaning"}};
  for (const ResultMetric& metric : result_metrics())
    listing.rows.push_back({metric.name, std::string(metric.unit), std::string(metric.meaning)});
  for (const MetricSpec& phase : command_phase_specs()) {
    listing.rows.push_back({fmt::format("commands.NAME.phases_us.{}", phase.name), std::string(phase.unit),
                            std::string(phase.meaning)});
  }
  return listing;
}

std::string markdown_row(const std::vector<std::string>& cells) {
  std::string line = "|";
  for (const std::string& cell : cells) {
    line += ' ';
    for (const char c : cell)
      line += c == '|' || c == '<' || c == '*' ? std::string{'\\', c} : std::string(1, c);
    line += " |";
  }
  return line + "\n";
}

}  // namespace

Listing make_listing(std::string_view topic, const Config& config) {
  const std::vector<std::pair<std::string, std::function<Listing()>>> makers{
      {"modes", list_modes},
      {"configs", [] { return list_shipped(ConfigKind::adapter); }},
      {"workloads", [] { return list_shipped(ConfigKind::workload); }},
      {"formats", list_formats},
      {"params", [&] { return list_params(config); }},
      {"metrics", list_metrics},
      {"experiments", list_experiments}};
  std::vector<std::string> topics;
  for (const auto& [name, make] : makers) {
    if (!equal_ignoring_case(topic, topics.emplace_back(name))) continue;
    Listing listing = make();
    listing.topic = name;
    return listing;
  }
  throw InputError({}, unknown_name("topic", topic, topics));
}

std::string listing_text(const Listing& listing) {
  constexpr std::size_t fit_on_a_screen = 5;
  const auto shown = [&](std::vector<std::string> row) {
    row.resize(std::min(row.size(), fit_on_a_screen));
    return row;
  };
  TextTable table("");
  table.add(shown(listing.columns));
  for (const std::vector<std::string>& row : listing.rows) table.add(shown(row));
  return table.text();
}

std::string listing_markdown(const Listing& listing) {
  std::string text =
      markdown_row(listing.columns) + markdown_row(std::vector<std::string>(listing.columns.size(), "---"));
  for (std::vector<std::string> row : listing.rows) {
    row.front() = "`" + row.front() + "`";
    text += markdown_row(row);
  }
  return text;
}

std::string listing_json(const Listing& listing) {
  Json entries = Json::array();
  for (const std::vector<std::string>& row : listing.rows) {
    Json& entry = entries.emplace_back();
    for (std::size_t i = 0; i < row.size(); ++i) entry[listing.columns[i]] = row[i];
  }
  return json_document({{listing.topic, entries}});
}

}  // namespace hcasim

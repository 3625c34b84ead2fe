#include "report/sweep_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "base/escape.hpp"
#include "base/text.hpp"
#include "testbench/results/result_json.hpp"

namespace hcasim {
namespace {

/// The column that repeats an axis as plain numbers.
struct PlainAxisColumn {
  std::string_view suffix;
  double unit = 1;
};

std::optional<PlainAxisColumn> plain_column_of(const SweepAxis& axis) {
  if (axis.dimension == Dimension::size) return {{"_bytes"}};
  if (axis.dimension == Dimension::time) return {{"_us", 1e6}};
  if (axis.dimension == Dimension::rate) return {{"_mb_s", 1e6}};
  if (axis.dimension == Dimension::frequency) return {{"_mhz", 1e6}};
  const bool cycles = std::any_of(axis.values.begin(), axis.values.end(),
                                  [](const std::string& value) { return lower_case(value).ends_with("cy"); });
  if (axis.dimension && cycles) return {{"_cycles"}};
  return std::nullopt;
}

/// Those that every result has, and those that only some sweeps bring.
std::vector<ResultMetric> sweep_columns(const SweepResult& sweep) {
  std::set<std::string> commands;
  bool background = false;
  bool verify = false;
  for (const SweepPoint& point : sweep.points) {
    for (const RunResult& result : point.results) {
      for (const auto& [name, totals] : result.commands) commands.insert(name);
      background = background || result.background;
      verify = verify || result.verify;
    }
  }
  std::vector<ResultMetric> columns(result_metrics().begin(), result_metrics().end());
  const auto add = [&](const std::string& name, const auto& get) {
    columns.push_back(
        {.name = name, .get = [get](const RunResult& r) { return static_cast<double>(get(r)); }});
  };
  for (const std::string& name : commands)
    add("commands." + name + ".count", [name](const RunResult& r) { return r.command_count(name); });
  if (background)
    add("background.slowdown", [](const RunResult& r) { return r.background ? r.background->slowdown : 0; });
  if (verify)
    add("verify.wrong_bytes", [](const RunResult& r) { return r.verify ? r.verify->wrong_bytes : 0; });
  return columns;
}

std::vector<std::string> sweep_header(const SweepResult& sweep, std::span<const ResultMetric> columns) {
  std::vector<std::string> header{"config"};
  for (const SweepAxis& axis : sweep.axes) {
    header.push_back(axis.key);
    if (const std::optional<PlainAxisColumn> plain = plain_column_of(axis))
      header.push_back(fmt::format("{}{}", axis.key, plain->suffix));
  }
  header.insert(header.end(), {"mode", "status", "best", "best_safe", "what_if", "bottleneck"});
  for (const ResultMetric& column : columns) header.push_back(column.name);
  header.emplace_back("error");
  return header;
}

}  // namespace

std::string sweep_csv(const SweepResult& sweep) {
  const std::vector<ResultMetric> columns = sweep_columns(sweep);
  const std::vector<std::string> header = sweep_header(sweep, columns);
  std::vector<std::optional<PlainAxisColumn>> plain(sweep.axes.size());
  std::transform(sweep.axes.begin(), sweep.axes.end(), plain.begin(), plain_column_of);
  const auto flag = [](bool set) { return set ? "1" : "0"; };

  std::string text = csv_line(header);
  for (const SweepPoint& point : sweep.points) {
    std::vector<std::string> place{sweep.configs[point.config].name};
    for (std::size_t axis = 0; axis < sweep.axes.size(); ++axis) {
      place.push_back(sweep.axes[axis].values[point.at[axis]]);
      if (const std::optional<PlainAxisColumn>& column = plain[axis])
        place.push_back(fmt::format("{}", sweep.axes[axis].numbers[point.at[axis]] / column->unit));
    }
    for (const std::string& mode : sweep.modes) {
      std::vector<std::string> row = place;
      for (const RunResult& result : point.results) {
        if (result.mode != mode) continue;
        row.insert(row.end(), {mode, "ok", flag(mode == point.best), flag(mode == point.best_safe),
                               flag(result.what_if), result.bottleneck});
        for (const ResultMetric& column : columns) row.push_back(fmt::format("{}", column.get(result)));
        row.emplace_back();
      }
      for (const SweepFailure& failure : point.failures) {
        if (failure.mode != mode) continue;
        row.insert(row.end(), {mode, "failed"});
        row.resize(header.size());
        row.back() = join(split(failure.message, '\n'), " ");
      }
      if (row.size() == header.size()) text += csv_line(row);
    }
  }
  return text;
}

std::string sweep_json(const SweepResult& sweep) {
  Json json{{"workload", sweep.workload},
            {"command", sweep.command},
            {"axes", Json::array()},
            {"points", Json::array()},
            {"changes", Json::array()}};
  for (const SweepAxis& axis : sweep.axes)
    json["axes"].push_back({{"key", axis.key}, {"values", axis.values}});
  const auto mode_or_null = [](const std::string& mode) { return mode.empty() ? Json() : Json(mode); };
  for (const SweepPoint& point : sweep.points) {
    Json entry{{"config", sweep.configs[point.config].name},
               {"values", Json::object()},
               {"best", mode_or_null(point.best)},
               {"best_safe", mode_or_null(point.best_safe)},
               {"results", Json::array()},
               {"failures", Json::array()}};
    for (std::size_t axis = 0; axis < sweep.axes.size(); ++axis)
      entry["values"][sweep.axes[axis].key] = sweep.axes[axis].values[point.at[axis]];
    for (const RunResult& result : point.results) entry["results"].push_back(result_to_json(result));
    for (const SweepFailure& failure : point.failures)
      entry["failures"].push_back({{"mode", failure.mode}, {"error", failure.message}});
    json["points"].push_back(std::move(entry));
  }
  for (const BestModeChange& change : sweep.changes) {
    json["changes"].push_back({{"of", change.safe ? "best_safe" : "best"},
                               {"key", sweep.axes[change.axis].key},
                               {"before", change.before},
                               {"after", change.after}});
  }
  return json_document(json);
}

}  // namespace hcasim

#include "report/sweep_data.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "base/escape.hpp"
#include "base/text.hpp"
#include "report/findings.hpp"
#include "report/node_figures.hpp"
#include "studies/cache_curves.hpp"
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

/// A run that lacks the figure gets an empty cell.
constexpr double no_figure = std::numeric_limits<double>::quiet_NaN();

void add_fairness_columns(std::vector<ResultMetric>& columns) {
  for (const auto& [name, field] : {std::pair{"fairness.jain_index", &Fairness::jain_index},
                                    std::pair{"fairness.slowest_mb_s", &Fairness::slowest_mb_s},
                                    std::pair{"fairness.fastest_mb_s", &Fairness::fastest_mb_s}}) {
    columns.push_back({.name = name, .get = [member = field](const RunResult& result) {
                         return result.fairness ? (*result.fairness).*member : no_figure;
                       }});
  }
}

void add_last_rank_columns(std::vector<ResultMetric>& columns) {
  for (const TimePart& part : time_parts) {
    columns.push_back(
        {.name = fmt::format("last_rank.{}_us", part.name), .get = [part](const RunResult& result) {
           return result.ranks.empty() ? no_figure : last_rank(result)->*part.us;
         }});
  }
}

void add_server_columns(std::vector<ResultMetric>& columns, const std::set<std::string>& commands) {
  const auto add = [&](const std::string& name, const auto& get) {
    columns.push_back({.name = "server." + name, .get = [get](const RunResult& result) {
                         const NodeResult* server = server_of(result);
                         return server == nullptr ? no_figure : static_cast<double>(get(*server));
                       }});
  };
  add("footprint_bytes", [](const NodeResult& server) { return server.footprint_bytes; });
  for (const char* name :
       {"cpu_us_per_io", "setup_us", "pinned_bytes_max", "mtt_entries_max", "safety.excess_bytes_max",
        "safety.linger_us_max", "counters.mpt_hits", "counters.mpt_misses", "counters.mtt_hits",
        "counters.mtt_misses", "counters.rnr_retries"}) {
    add(name,
        [get = find_metric(name, {}).get](const NodeResult& server) { return get(figures_of(server)); });
  }
  for (const std::string& name : commands) {
    add("commands." + name + ".count",
        [name](const NodeResult& server) { return figures_of(server).command_count(name); });
  }
}

/// Those of the fairness, the ranks and the server, each if some run has it.
void add_cluster_columns(std::vector<ResultMetric>& columns, const SweepResult& sweep) {
  bool fairness = false;
  bool ranks = false;
  bool served = false;
  std::set<std::string> server_commands;
  for (const SweepPoint& point : sweep.points) {
    for (const RunResult& result : point.results) {
      fairness = fairness || result.fairness;
      ranks = ranks || !result.ranks.empty();
      const NodeResult* server = server_of(result);
      if (server == nullptr) continue;
      served = true;
      for (const auto& [name, totals] : server->commands) server_commands.insert(name);
    }
  }
  if (fairness) add_fairness_columns(columns);
  if (ranks) add_last_rank_columns(columns);
  if (served) add_server_columns(columns, server_commands);
}

void add_cache_columns(std::vector<ResultMetric>& columns, const std::string& side,
                       const std::string& cache) {
  const auto add = [&](std::string_view name, const auto& get) {
    columns.push_back({.name = fmt::format("caches.{}.{}.{}", side, cache, name),
                       .get = [side, cache, get](const RunResult& result) {
                         const auto found = result.caches.find(side);
                         if (found == result.caches.end() || !found->second.contains(cache)) return no_figure;
                         return static_cast<double>(get(found->second.at(cache)));
                       }});
  };
  add("misses_per_io", std::mem_fn(&CacheResult::misses_per_io));
  add("payload_misses", std::mem_fn(&CacheResult::payload_misses));
  add("ring_misses", std::mem_fn(&CacheResult::ring_misses));
  for (std::size_t i = 0; i < count_of<MissCause>; ++i)
    add(fmt::format("causes.{}", miss_cause_specs()[i].name),
        [i](const CacheResult& figures) { return figures.causes[i]; });
  add("miss_us_per_io", std::mem_fn(&CacheResult::miss_us_per_io));
}

/// Those of each cache and each resource that some run has.
void add_hardware_columns(std::vector<ResultMetric>& columns, const SweepResult& sweep) {
  std::set<std::pair<std::string, std::string>> caches;
  std::set<std::string> resources;
  for (const SweepPoint& point : sweep.points) {
    for (const RunResult& result : point.results) {
      if (result.caches.empty()) continue;  // Stored by an earlier release, whose columns stay as they were.
      for (const NamedCache& cache : caches_of(result)) caches.emplace(cache.side, cache.spec.name);
      for (const auto& [name, share] : result.utilization) resources.insert(name);
    }
  }
  for (const auto& [side, cache] : caches) add_cache_columns(columns, side, cache);
  for (const std::string& name : resources) {
    columns.push_back({.name = "utilization." + name, .get = [name](const RunResult& result) {
                         const auto found = result.utilization.find(name);
                         return found == result.utilization.end() ? no_figure : found->second;
                       }});
  }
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
  std::erase_if(columns,
                [&](const ResultMetric& metric) { return sweep.unrecorded_metrics.contains(metric.name); });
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
  add_cluster_columns(columns, sweep);
  add_hardware_columns(columns, sweep);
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
  header.insert(header.end(), {"error", "recommended", "recommended_safe", "what_if_reason"});
  return header;
}

std::string status_of(const RunResult& result) {
  if (result.failed_ios != 0) return "failed_ios";
  return moved_wrong_bytes(result) ? "wrong_bytes" : "ok";
}

/// A run's cells from `mode` on.
std::vector<std::string> result_cells(const SweepPoint& point, const RunResult& result,
                                      std::span<const ResultMetric> columns) {
  const auto leads = [&](const Leaders& leaders) { return sole_leader(leaders) == result.mode ? "1" : "0"; };
  std::vector<std::string> cells{result.mode,
                                 status_of(result),
                                 leads(point.best),
                                 leads(point.best_safe),
                                 result.what_if ? "1" : "0",
                                 result.bottleneck};
  for (const ResultMetric& column : columns) {
    const double figure = column.get(result);
    cells.push_back(std::isnan(figure) ? "" : fmt::format("{}", figure));
  }
  cells.insert(cells.end(), {fault_text(result), leads(point.recommended), leads(point.recommended_safe),
                             result.what_if ? why_what_if(result) : ""});
  return cells;
}

Json point_json(const SweepResult& sweep, const SweepPoint& point) {
  Json json{{"config", sweep.configs[point.config].name}, {"values", Json::object()}};
  for (std::size_t axis = 0; axis < sweep.axes.size(); ++axis)
    json["values"][sweep.axes[axis].key] = sweep.axes[axis].values[point.at[axis]];
  Json level = Json::object();
  const auto add_contest = [&](const char* name, const Leaders& leaders) {
    json[name] = leaders.size() == 1 ? Json(leaders.front()) : Json();
    if (leaders.size() > 1) level[name] = leaders;
  };
  add_contest("recommended", point.recommended);
  add_contest("recommended_safe", point.recommended_safe);
  add_contest("best", point.best);
  add_contest("best_safe", point.best_safe);
  json.update({{"level", level},
               {"nothing_registered", point.nothing_registered},
               {"ranked_by", metric_of(point.ranking)},
               {"results", Json::array()},
               {"failures", Json::array()}});
  for (const RunResult& result : point.results) {
    Json entry = result_to_json(result);
    entry["status"] = status_of(result);
    json["results"].push_back(std::move(entry));
  }
  for (const SweepFailure& failure : point.failures)
    json["failures"].push_back({{"mode", failure.mode}, {"error", failure.message}});
  return json;
}

}  // namespace

std::string sweep_csv(const SweepResult& sweep) {
  const std::vector<ResultMetric> columns = sweep_columns(sweep);
  const std::vector<std::string> header = sweep_header(sweep, columns);
  std::vector<std::optional<PlainAxisColumn>> plain(sweep.axes.size());
  std::transform(sweep.axes.begin(), sweep.axes.end(), plain.begin(), plain_column_of);
  const auto error_column =
      static_cast<std::size_t>(std::find(header.begin(), header.end(), "error") - header.begin());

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
      if (const RunResult* result = result_under(point, mode)) {
        const std::vector<std::string> cells = result_cells(point, *result, columns);
        row.insert(row.end(), cells.begin(), cells.end());
      }
      for (const SweepFailure& failure : point.failures) {
        if (failure.mode != mode) continue;
        row.insert(row.end(), {mode, "failed"});
        row.resize(header.size());
        row[error_column] = join(split(failure.message, '\n'), " ");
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
  for (const SweepPoint& point : sweep.points) json["points"].push_back(point_json(sweep, point));
  for (const BestModeChange& change : sweep.changes) {
    json["changes"].push_back({{"of", change.safe ? "best_safe" : "best"},
                               {"key", sweep.axes[change.axis].key},
                               {"before", change.before},
                               {"after", change.after}});
  }
  return json_document(json);
}

}  // namespace hcasim

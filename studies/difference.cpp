#include "studies/difference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <filesystem>
#include <map>
#include <set>
#include <tuple>

#include "base/params/config_file.hpp"
#include "base/text.hpp"
#include "studies/bench.hpp"
#include "studies/config_difference.hpp"

namespace hcasim {
namespace {

bool has_override(const Measurement& row, const std::string& assignment) {
  return std::find(row.set.begin(), row.set.end(), assignment) != row.set.end();
}

/// One of two tables. What all of its rows have, and none of the other's, is how the tables differ, and does
/// not keep a row from its partner: the config of `bench --config`, and the overrides of `bench --set`.
class DiffSide {
 public:
  /// The config, what runs, and what is taken of it.
  using RowKey =
      std::tuple<std::string, std::string_view, std::string, std::uint64_t, std::uint32_t,
                 std::set<std::string>, std::optional<CommandPhase>, Statistic, std::optional<Limit>>;

  DiffSide(const MeasurementTable& own, const MeasurementTable& other) : rows(own.rows) {
    for (const std::string& assignment : own.rows.front().set) {
      const auto has_it = [&](const Measurement& row) { return has_override(row, assignment); };
      if (std::all_of(own.rows.begin(), own.rows.end(), has_it) &&
          std::none_of(other.rows.begin(), other.rows.end(), has_it))
        common_overrides_.push_back(assignment);
    }
    const bool by_config = names_several_configs(own) || names_several_configs(other);
    // Tables in two folders find their configs by different paths, so the file's name counts, if it tells
    // them apart.
    std::map<std::string, std::set<std::string>> paths_by_name;
    for (const Measurement& row : rows) paths_by_name[file_name_of(row)].insert(row.config);
    for (const Measurement& row : rows) {
      const std::string name = file_name_of(row);
      config_keys_[row.config] = !by_config ? "" : paths_by_name[name].size() == 1 ? name : row.config;
    }
  }

  RowKey key_of(const Measurement& row) const {
    std::set<std::string> overrides(row.set.begin(), row.set.end());
    for (const std::string& assignment : common_overrides_) overrides.erase(assignment);
    return {config_keys_.at(row.config),
            row.experiment->name,
            row.mode,
            row.trial_size(),
            row.depth.value_or(0),
            overrides,
            row.phase,
            row.statistic,
            row.limit};
  }

  /// By the first part of the rows' keys.
  std::map<std::string, ConfigRequest> configs() const {
    std::map<std::string, ConfigRequest> found;
    for (const Measurement& row : rows) {
      const auto [entry, is_new] = found.try_emplace(config_keys_.at(row.config));
      if (!is_new) continue;
      entry->second = {.adapter = RowOverrides{}.config_of(row), .adapter_origin = row.where};
      for (const std::string& assignment : common_overrides_)
        entry->second.overrides.push_back({assignment, row.where});
    }
    return found;
  }

  const std::vector<Measurement>& rows;

 private:
  static std::string file_name_of(const Measurement& row) {
    return std::filesystem::path(RowOverrides{}.config_of(row)).filename();
  }
  static bool names_several_configs(const MeasurementTable& table) {
    return std::any_of(table.rows.begin(), table.rows.end(),
                       [&](const Measurement& row) { return row.config != table.rows.front().config; });
  }

  std::vector<std::string> common_overrides_;
  std::map<std::string, std::string> config_keys_;
};

/// Rows that are alike pair up in their order.
void compare_rows(const DiffSide& before, const DiffSide& after, double tolerance, Difference& difference) {
  std::map<DiffSide::RowKey, std::deque<const Measurement*>> partners;
  for (const Measurement& row : after.rows) partners[after.key_of(row)].push_back(&row);
  std::set<const Measurement*> paired;
  for (const Measurement& row : before.rows) {
    MovedRow moved{row, row.value};
    if (std::deque<const Measurement*>& waiting = partners[before.key_of(row)]; !waiting.empty()) {
      moved.after = waiting.front()->value * (waiting.front()->unit.factor / row.unit.factor);
      paired.insert(waiting.front());
      waiting.pop_front();
    }
    const std::optional<double> change = moved.change();
    if (!change || std::abs(*change) > tolerance + table_rounding)
      difference.rows.push_back(std::move(moved));
  }
  for (const Measurement& row : after.rows) {
    if (!paired.contains(&row)) difference.rows.push_back({row, std::nullopt, row.value});
  }
  difference.rows_compared = paired.size();
  const auto size_of = [](const MovedRow& row) {
    return row.change() ? std::abs(row.change().value_or(0)) : -1;
  };
  std::stable_sort(difference.rows.begin(), difference.rows.end(),
                   [&](const MovedRow& a, const MovedRow& b) { return size_of(a) > size_of(b); });
}

void compare_named_configs(const DiffSide& before, const DiffSide& after, Difference& difference) {
  const std::map<std::string, ConfigRequest> partners = after.configs();
  for (const auto& [name, config] : before.configs()) {
    if (!partners.contains(name)) continue;
    try {
      for (ChangedParameter& parameter : changed_parameters(config, partners.at(name))) {
        parameter.config = name;
        difference.parameters.push_back(std::move(parameter));
      }
    } catch (const InputError& error) {
      // A table may well outlive its config.
      difference.warnings.push_back(fmt::format("the parameters are not compared: {}", error.what()));
    }
  }
}

MeasurementTable filtered(MeasurementTable table, const DifferenceRequest& request) {
  for (const std::string& filter : request.filters) keep_matching_rows(table.rows, filter, {"--only"});
  return table;
}

Difference compare_tables(const DifferenceRequest& request) {
  if (request.before == "-" && request.after == "-")
    throw InputError({}, "only one of the tables can be standard input");
  const MeasurementTable first = filtered(read_measurements(request.before), request);
  const MeasurementTable second = filtered(read_measurements(request.after), request);
  Difference difference{.before = first.name, .after = second.name, .warnings = first.warnings};
  difference.warnings.insert(difference.warnings.end(), second.warnings.begin(), second.warnings.end());
  const DiffSide before(first, second);
  const DiffSide after(second, first);
  compare_rows(before, after, request.tolerance, difference);
  compare_named_configs(before, after, difference);
  return difference;
}

Difference compare_configs(const DifferenceRequest& request) {
  Difference difference{.before = request.before, .after = request.after};
  difference.parameters = changed_parameters({.adapter = request.before, .adapter_origin = {}},
                                             {.adapter = request.after, .adapter_origin = {}});
  if (difference.parameters.empty()) return difference;
  const auto bench_of = [&](const std::string& config) {
    MeasurementTable table = filtered({config, plan_bench({.configs = {config}})}, request);
    fill_in_values(table.rows, request.jobs, request.progress);
    return table;
  };
  const MeasurementTable first = bench_of(request.before);
  const MeasurementTable second = bench_of(request.after);
  compare_rows({first, second}, {second, first}, request.tolerance, difference);
  return difference;
}

bool is_named_as_config(const std::string& name) {
  return is_shipped_config(name, ConfigKind::adapter) || lower_case(name).ends_with(".toml");
}

bool is_named_as_table(const std::string& name) {
  const std::string suffix = lower_case(std::filesystem::path(name).extension().string());
  return name == mthca_table || name == later_table || suffix == ".csv" || suffix == ".tsv" ||
         suffix == ".txt" || suffix == ".json";
}

}  // namespace

std::optional<double> MovedRow::change() const {
  if (!before || !after) return std::nullopt;
  return measurement.error_of(*after);
}

Difference find_difference(const DifferenceRequest& request) {
  if (!is_named_as_config(request.before) && !is_named_as_config(request.after))
    return compare_tables(request);
  if (is_named_as_table(request.before) || is_named_as_table(request.after)) {
    throw InputError({},
                     "diff takes two tables or two configs; 'hcasim check TABLE --config CONFIG' holds one "
                     "against the other");
  }
  return compare_configs(request);
}

}  // namespace hcasim

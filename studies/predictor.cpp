#include "studies/predictor.hpp"

#include <fmt/core.h>

#include <cstring>
#include <map>
#include <set>
#include <tuple>

#include "base/params/config_file.hpp"
#include "testbench/runner/job.hpp"

namespace hcasim {
namespace {

constexpr std::size_t most_row_configs = 1000;

bool reaches_far_tail(const Measurement& row) { return row.statistic == Statistic::p99_9; }

void check_runnable(const Measurement& row, const Config& config) {
  if (const std::optional<std::string> why = why_adapter_cannot_run(*row.experiment, config))
    throw InputError(row.where, *why);
  if (row.mode.empty()) return;
  if (const std::optional<std::string> why = why_mode_does_not_apply({.config = config, .mode = row.mode}))
    throw InputError(row.where,
                     fmt::format("{} does not apply to {}: {}", row.mode, row.experiment->name, *why));
}

/// An observation goes from child to parent as its bytes, since both are the same program.
std::string bytes_of_observation(const Observation& observation) {
  std::string bytes(sizeof observation, '\0');
  std::memcpy(bytes.data(), &observation, sizeof observation);
  return bytes;
}

Observation observation_in(const ChildOutcome& outcome, const Measurement& row) {
  if (!outcome.ok()) {
    const std::string cause = fmt::format("{}: {}", row.label(), outcome.text);
    if (outcome.kind == ChildOutcome::Kind::input_error) throw InputError(row.where, cause);
    throw SimulationError(cause);
  }
  Observation observation;
  invariant(outcome.text.size() == sizeof observation, "a simulation's result was cut short");
  std::memcpy(static_cast<void*>(&observation), outcome.text.data(), sizeof observation);
  return observation;
}

double row_value_in(const Observation& observation, const Measurement& row) {
  const Statistics& statistics =
      row.phase ? observation.phases.at(static_cast<std::size_t>(*row.phase)) : observation.whole;
  return statistics.at(static_cast<std::size_t>(row.statistic)) / row.unit.factor;
}

}  // namespace

Config load_row_config(const Measurement& row, const RowOverrides& overrides) {
  ConfigRequest request{.adapter = overrides.config_of(row), .workload = std::string(row.experiment->preset)};
  if (!overrides.config) request.adapter_origin = row.where;
  for (const std::string& assignment : row.set) request.overrides.push_back({assignment, row.where});
  request.overrides.insert(request.overrides.end(), overrides.set.begin(), overrides.set.end());
  return load_config(request);
}

Predictor::Predictor(std::span<const Measurement> rows, const RowOverrides& overrides) : rows_(rows) {
  std::map<std::tuple<std::string, std::string_view, std::vector<std::string>>, std::size_t> config_numbers;
  std::map<std::tuple<std::size_t, std::string_view, std::string, std::uint64_t, std::uint32_t, bool>,
           std::size_t>
      plan_numbers;
  for (const Measurement& row : rows) {
    const std::size_t config =
        config_numbers
            .try_emplace({overrides.config_of(row), row.experiment->preset, row.set}, configs_.size())
            .first->second;
    if (config == most_row_configs)
      throw InputError(
          row.where, fmt::format("a table may have at most {} different configs and sets", most_row_configs));
    if (config == configs_.size()) configs_.push_back(load_row_config(row, overrides));

    const auto [plan, is_new] =
        plan_numbers.try_emplace({config, row.experiment->name, row.mode, row.trial_size(),
                                  row.depth.value_or(0), reaches_far_tail(row)},
                                 plans_.size());
    if (is_new) {
      check_runnable(row, configs_[config]);
      plans_.push_back({&row, config});
    }
    plan_of_row_.push_back(plan->second);
  }
}

std::vector<Observation> Predictor::observe(std::size_t variants,
                                            const std::function<void(std::size_t, Config&)>& adjust,
                                            unsigned jobs, const RunProgress& progress) const {
  const auto simulate = [&](std::size_t number) {
    const Plan& plan = plans_[number % plans_.size()];
    const Measurement& row = *plan.first_row;
    Trial trial{row.experiment,   configs_[plan.config], row.mode,
                row.trial_size(), row.depth.value_or(0), reaches_far_tail(row)};
    if (adjust) adjust(number / plans_.size(), trial.config);
    return bytes_of_observation(row.experiment->run(trial));
  };
  std::vector<Observation> observations;
  const auto keep = [&](std::size_t number, const ChildOutcome& outcome) {
    observations.push_back(observation_in(outcome, *plans_[number % plans_.size()].first_row));
  };
  run_in_children(variants * plans_.size(), jobs, simulate, keep, progress);
  return observations;
}

std::vector<Prediction> Predictor::predict_as_configured(unsigned jobs, const RunProgress& progress) const {
  const std::vector<Observation> observations = observe(1, {}, jobs, progress);
  std::vector<Prediction> predictions;
  for (std::size_t i = 0; i < rows_.size(); ++i) {
    const Observation& observation = observations[plan_of_row_[i]];
    predictions.push_back({row_value_in(observation, rows_[i]), observation.issued});
  }
  return predictions;
}

std::vector<std::vector<double>> Predictor::predict(std::size_t variants,
                                                    const std::function<void(std::size_t, Config&)>& adjust,
                                                    unsigned jobs, const RunProgress& progress) const {
  const std::vector<Observation> observations = observe(variants, adjust, jobs, progress);
  std::vector<std::vector<double>> predictions(variants);
  for (std::size_t variant = 0; variant < variants; ++variant) {
    for (std::size_t i = 0; i < rows_.size(); ++i)
      predictions[variant].push_back(
          row_value_in(observations[variant * plans_.size() + plan_of_row_[i]], rows_[i]));
  }
  return predictions;
}

std::vector<std::string> input_files(const MeasurementTable& table, const RowOverrides& overrides) {
  std::vector<std::string> paths{table.name};
  std::set<std::string> configs;
  for (const Measurement& row : table.rows) {
    const std::string config = overrides.config_of(row);
    if (!configs.insert(config).second) continue;
    const std::vector<std::string> chain =
        config_files_of(config, ConfigKind::adapter, overrides.config ? Location{"--config"} : row.where);
    paths.insert(paths.end(), chain.begin(), chain.end());
  }
  return paths;
}

}  // namespace hcasim

#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "studies/measurement.hpp"
#include "testbench/configure.hpp"
#include "testbench/runner/isolation.hpp"

namespace hcasim {

/// `--config` and `--set`, which win over a row's own.
struct RowOverrides {
  std::optional<std::string> config;
  std::vector<Override> set;

  std::string config_of(const Measurement& row) const {
    return config.value_or(row.config.empty() ? ConfigRequest{}.adapter : row.config);
  }
};

struct Prediction {
  double value = 0;   ///< In the row's unit.
  CommandSet issued;  ///< The commands on which it depends.
};

/// The simulations behind some rows, to be run any number of times. Rows that differ only in phase, unit or
/// a statistic other than p99.9 share one. The rows must outlive it.
class Predictor {
 public:
  /// Loads every config, so that a mistake in any row is an InputError before anything runs.
  explicit Predictor(std::span<const Measurement> rows, const RowOverrides& overrides = {});

  /// For each of `variants`, a prediction for each row, in the row's unit. `adjust(variant, config)` runs in
  /// the simulation's own process, on the config of the nfs preset with the row's `set` applied.
  std::vector<std::vector<double>> predict(std::size_t variants,
                                           const std::function<void(std::size_t, Config&)>& adjust,
                                           unsigned jobs, const RunProgress& progress = {}) const;

  /// With the rows' own configs.
  std::vector<Prediction> predict_as_configured(unsigned jobs, const RunProgress& progress = {}) const;

  const Config& config_of(std::size_t row) const { return configs_[plans_[plan_of_row_[row]].config]; }

 private:
  struct Plan {
    const Measurement* first_row = nullptr;
    std::size_t config = 0;
  };

  /// For each variant in turn, one for each plan.
  std::vector<Observation> observe(std::size_t variants,
                                   const std::function<void(std::size_t, Config&)>& adjust, unsigned jobs,
                                   const RunProgress& progress) const;

  std::span<const Measurement> rows_;
  std::vector<Config> configs_;
  std::vector<Plan> plans_;
  std::vector<std::size_t> plan_of_row_;
};

/// The config on which a row runs. Throws InputError.
Config load_row_config(const Measurement& row, const RowOverrides& overrides);

/// The files that running the table reads: itself and its configs. Throws InputError.
std::vector<std::string> input_files(const MeasurementTable& table, const RowOverrides& overrides);

}  // namespace hcasim

#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "studies/measurement.hpp"
#include "testbench/configure.hpp"

namespace hcasim {

/// `--config` and `--set`, which win over a row's own.
struct RowOverrides {
  std::optional<std::string> config;
  std::vector<Override> set;

  std::string config_of(const Measurement& row) const {
    return config.value_or(row.config.empty() ? ConfigRequest{}.adapter : row.config);
  }
};

/// Is told how many simulations have ended, and how many there are.
using TrialProgress = std::function<void(std::size_t, std::size_t)>;

/// The simulations behind some rows, to be run any number of times. Rows that differ only in phase, statistic
/// or unit share one. The rows must outlive it.
class Predictor {
 public:
  /// Loads every config, so that a mistake in any row is an InputError before anything runs.
  explicit Predictor(std::span<const Measurement> rows, const RowOverrides& overrides = {});

  /// For each of `variants`, a prediction for each row, in the row's unit. `adjust(variant, config)` runs in
  /// the simulation's own process, on the config of the nfs preset with the row's `set` applied.
  std::vector<std::vector<double>> predict(std::size_t variants,
                                           const std::function<void(std::size_t, Config&)>& adjust,
                                           unsigned jobs, const TrialProgress& progress = {}) const;

  const Config& config_of(std::size_t row) const { return configs_[plans_[plan_of_row_[row]].config]; }

 private:
  struct Plan {
    const Measurement* first_row = nullptr;
    std::size_t config = 0;
  };

  std::span<const Measurement> rows_;
  std::vector<Config> configs_;
  std::vector<Plan> plans_;
  std::vector<std::size_t> plan_of_row_;
};

/// A prediction for each row, with its config changed by `adjust` if that is set.
std::vector<double> predict_rows(std::span<const Measurement> rows,
                                 const std::function<void(Config&)>& adjust, unsigned jobs);

inline constexpr double default_tolerance = 0.01;

struct CheckedRow {
  Measurement measurement;  ///< Its `config` is the one that ran.
  double predicted = 0;     ///< In the row's unit.
  double error = 0;         ///< Relative and signed: above zero if the prediction is the larger.
  double tolerance = 0;
  bool pass = false;
};

/// Of the errors' magnitudes.
struct ErrorSummary {
  std::size_t rows = 0;
  std::size_t failed = 0;
  double median = 0;
  double worst = 0;
};

/// Published figures say much about the data path and little about registration, so they are judged apart.
enum class RowGroup : std::uint8_t { data_path, registration };

/// Commands, verbs and whole workloads count as registration.
RowGroup group_of(const Measurement& row);
std::string_view name_of(RowGroup group);

/// Over the rows of that use and group, or of any.
ErrorSummary summarize_errors(std::span<const CheckedRow> rows, std::optional<RowUse> use = {},
                              std::optional<RowGroup> group = {});

/// The firmware commands of one config that no row times.
struct UncoveredCommands {
  std::string config;
  std::vector<std::string> commands;
};

struct CheckResult {
  std::string table;
  std::vector<CheckedRow> rows;  ///< In the table's order.
  std::vector<UncoveredCommands> uncovered;
  std::vector<std::string> warnings;

  bool passed() const { return summarize_errors(rows).failed == 0; }
};

/// The tolerance is `tolerance`, else the row's, else the default.
std::vector<CheckedRow> judge_rows(std::span<const Measurement> rows, std::span<const double> predicted,
                                   std::optional<double> tolerance = {});

CheckResult check_table(const MeasurementTable& table, const RowOverrides& overrides,
                        std::optional<double> tolerance, unsigned jobs, const TrialProgress& progress = {});

}  // namespace hcasim

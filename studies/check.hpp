#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "studies/predictor.hpp"

namespace hcasim {

inline constexpr double default_tolerance = 0.01;

struct CheckedRow {
  Measurement measurement;  ///< Its `config` is the one that ran.
  double predicted = 0;     ///< In the row's unit.
  double error = 0;         ///< Relative and signed: above zero if the prediction is the larger.
  double tolerance = 0;
  bool pass = false;
  CommandSet issued;  ///< The commands on which the prediction depends.

  /// The error's magnitude; none for a budget that is met.
  double miss() const;
};

/// Of the rows' misses.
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

/// Those that fail come first, and each kind by its miss.
std::vector<const CheckedRow*> worst_first(std::span<const CheckedRow> rows);

/// The firmware commands of one config that no row times.
struct UncoveredCommands {
  std::string config;
  std::vector<std::string> commands;
};

/// Failures that one change would explain.
struct FailureCause {
  std::string title;  ///< "WRITE_MTT execute +2.0 us"
  std::string config;
  /// Places among the checked rows. The first is the one nearest to the change, and the rest follow from it.
  std::vector<std::size_t> rows;
};

struct CheckResult {
  std::string table;
  std::vector<CheckedRow> rows;  ///< In the table's order.
  std::vector<UncoveredCommands> uncovered;
  std::vector<std::string> warnings;
  /// Between them they hold each failure once. A shipped table has none, as its rows are of unrelated
  /// set-ups.
  std::vector<FailureCause> causes;

  bool passed() const { return summarize_errors(rows).failed == 0; }
};

/// The tolerance is `tolerance`, else the row's, else the default. A budget has only its own, if any.
std::vector<CheckedRow> judge_rows(std::span<const Measurement> rows, std::span<const double> predicted,
                                   std::optional<double> tolerance = {});

CheckResult check_table(const MeasurementTable& table, const RowOverrides& overrides,
                        std::optional<double> tolerance, unsigned jobs, const RunProgress& progress = {});

}  // namespace hcasim

#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "studies/verdict.hpp"

namespace hcasim {

/// A parameter that a sweep varies.
struct SweepAxis {
  std::string key;
  std::vector<std::string> values;     ///< As `--set` takes them, in the user's order: "4KiB".
  std::optional<Dimension> dimension;  ///< None unless every value is a number.
  std::vector<double> numbers;         ///< With a dimension: each value in its base unit.
  bool logarithmic = false;            ///< Whether the numbers are better drawn on a log scale.
};

struct SweepFailure {
  std::string mode;
  std::string message;
};

/// The modes that win a contest at a point: none if no mode qualifies, and several if they are level.
using Leaders = std::vector<std::string>;

/// One adapter, and one value from each axis.
struct SweepPoint {
  std::size_t config = 0;       ///< Index into `SweepResult::configs`.
  std::vector<std::size_t> at;  ///< For each axis, an index into its values.
  /// The modes that ran, without their `latency_quantiles` and `sample_ios`.
  std::vector<RunResult> results;
  std::vector<SweepFailure> failures;
  Ranking ranking = Ranking::throughput;
  bool nothing_registered = false;  ///< Then there is no contest.
  Leaders best;                     ///< The fastest, what-ifs included.
  Leaders best_safe;                ///< Among those that leave nothing exposed, or meet `SweepResult::terms`.
  /// Of the real modes within 1% of the fastest real one, those within 1% of the least CPU time.
  Leaders recommended;
  Leaders recommended_safe;
};

/// Two points, one step apart on an axis, between which the lead passes to other modes.
struct BestModeChange {
  std::size_t axis = 0;
  std::size_t before = 0;  ///< Indices into `SweepResult::points`.
  std::size_t after = 0;
  bool safe = false;  ///< Whether it is `best_safe` that changes, or `best`.
};

/// A finished sweep. It is the same however the work was split, interrupted or ordered.
struct SweepResult {
  std::string workload;  ///< In a line, without what is varied.
  std::vector<std::string> assumptions;
  std::string command;               ///< Reproduces it.
  std::string terms;                 ///< Those of `--require`; empty if there were none.
  std::vector<NamedConfig> configs;  ///< As they are at the first point.
  std::vector<SweepAxis> axes;       ///< At least one.
  std::vector<std::string> modes;    ///< Every label that occurs, in order.
  /// The whole grid: by config, then by the first axis, and so on. The last axis runs fastest.
  std::vector<SweepPoint> points;
  std::vector<BestModeChange> changes;
  std::set<std::string> unrecorded_metrics;  ///< Those that the release which simulated it did not have.
};

/// The place of the grid's point with that index, without results.
SweepPoint grid_point(std::span<const SweepAxis> axes, std::size_t index);
std::size_t count_runs(const SweepResult& sweep);

/// Empty unless exactly one mode leads.
std::string sole_leader(const Leaders& leaders);

/// The points along the first axis, with all else fixed.
using SweepLine = std::vector<const SweepPoint*>;

std::vector<SweepLine> sweep_lines(const SweepResult& sweep);
/// Null if the mode failed or did not run there.
const RunResult* result_under(const SweepPoint& point, const std::string& mode);
/// Whether any run failed `--verify`.
bool failed_verification(const SweepResult& sweep);

}  // namespace hcasim

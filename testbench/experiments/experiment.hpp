#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/counters.hpp"
#include "base/params/config.hpp"

namespace hcasim {

enum class ExperimentKind : std::uint8_t { command, verb, latency, bandwidth, workload };
enum class Statistic : std::uint8_t { mean, p50, p99, count_ };

/// Each statistic of a time, in microseconds. A rate, in MB/s, has only a mean.
using Statistics = std::array<double, count_of<Statistic>>;

/// What one simulation of an experiment found.
struct Observation {
  Statistics whole{};
  std::array<Statistics, count_of<CommandPhase>> phases{};  ///< Only of a command.
};

struct Trial;

/// Something that can be measured on real hardware and on the model alike.
struct Experiment {
  std::string_view name;
  ExperimentKind kind = ExperimentKind::command;
  /// Simulates in this process, which can be done only once.
  Observation (*run)(const Trial& trial) = nullptr;
  /// What `bench` tries; the first is the default. Empty if size does not matter.
  std::vector<std::uint64_t> sizes;
  /// A command that is given only while the adapter starts or stops, when there can be no traffic.
  bool needs_idle_adapter = false;
  /// The workload preset that its config is built on.
  std::string_view preset = "nfs";
  /// No traffic can run beside it, and its own depth is fixed.
  bool runs_alone = false;
  /// If not empty, it may be given a mode, and otherwise uses this one.
  std::string_view usual_mode;
  /// Its rate is usually given in operations, and not in bytes.
  bool counts_operations = false;

  bool measures_rate() const { return kind == ExperimentKind::bandwidth || kind == ExperimentKind::workload; }
};

/// One simulation of an experiment.
struct Trial {
  const Experiment* experiment = nullptr;
  Config config;
  std::string mode;  ///< Only for a workload, or in place of a usual mode.
  std::uint64_t size = 0;
  /// For a time, the I/Os of traffic beside it. For a rate, its own I/Os in flight; 0 for the default.
  std::uint32_t depth = 0;
};

inline constexpr std::uint64_t max_trial_size = 256 * mib;
inline constexpr std::uint32_t max_trial_depth = 1024;

/// Commands, verbs, the data path and workloads, in that order.
std::span<const Experiment> all_experiments();
/// Letter case does not matter. Throws an InputError that offers the nearest name.
const Experiment& find_experiment(std::string_view name, const Location& where);
/// Why that adapter cannot run the experiment; nothing if it can.
std::optional<std::string> why_adapter_cannot_run(const Experiment& experiment, const Config& config);

}  // namespace hcasim

#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/counters.hpp"
#include "base/params/config.hpp"

namespace hcasim {

enum class ExperimentKind : std::uint8_t { command, verb, latency, bandwidth, workload, queueing };
enum class Statistic : std::uint8_t { mean, p50, p99, p99_9, count_ };

/// Each statistic of a time, in microseconds. A rate, in MB/s, has only a mean.
using Statistics = std::array<double, count_of<Statistic>>;

/// Some of the firmware's commands. It has no pointers, so a child process can hand it back as bytes.
class CommandSet {
 public:
  void add(std::string_view command) { members_.set(place_of(command)); }
  bool contains(std::string_view command) const { return members_.test(place_of(command)); }
  bool empty() const { return members_.none(); }

 private:
  static std::size_t place_of(std::string_view command);

  std::bitset<128> members_;
};

/// What one simulation of an experiment found.
struct Observation {
  Statistics whole{};
  std::array<Statistics, count_of<CommandPhase>> phases{};  ///< Only of a command.
  CommandSet issued;                                        ///< The commands that ran while it measured.
};

struct Trial;

struct FurtherSetup {
  std::string_view set;     ///< Overrides, with blanks between them.
  std::uint32_t depth = 0;  ///< 0 for the usual one.
};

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
  /// What `bench` tries, where depth is the number of callers.
  std::vector<std::uint32_t> usual_depths;
  /// A whole `bench` runs it with these too, to reach what the usual run does not.
  std::vector<FurtherSetup> further_setups;

  bool counts_callers() const { return !usual_depths.empty(); }
  bool has_phases() const { return kind == ExperimentKind::command || kind == ExperimentKind::queueing; }
  bool measures_rate() const { return kind == ExperimentKind::bandwidth || kind == ExperimentKind::workload; }
};

/// One simulation of an experiment.
struct Trial {
  const Experiment* experiment = nullptr;
  Config config;
  std::string mode;  ///< Only for a workload, or in place of a usual mode.
  std::uint64_t size = 0;
  /// For a time, the I/Os of traffic beside it. For a rate, its own I/Os in flight; 0 for the default.
  /// Where commands come from several callers, their number.
  std::uint32_t depth = 0;
  /// The 99.9th percentile is wanted, which takes more samples.
  bool reaches_far_tail = false;
  /// For `read_rate` and `write_rate`: how many RDMAs to time, if not the usual number.
  std::optional<std::uint64_t> rdmas;
};

inline constexpr std::uint64_t max_trial_size = 256 * mib;
inline constexpr std::uint32_t max_trial_depth = 1024;

/// Commands, alone and together, then verbs, the data path and workloads.
std::span<const Experiment> all_experiments();
/// Letter case does not matter. Throws an InputError that offers the nearest name.
const Experiment& find_experiment(std::string_view name, const Location& where);
/// Why that adapter cannot run the experiment; nothing if it can.
std::optional<std::string> why_adapter_cannot_run(const Experiment& experiment, const Config& config);

}  // namespace hcasim

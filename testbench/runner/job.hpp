#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/params/config.hpp"
#include "base/probe.hpp"
#include "testbench/results/result.hpp"
#include "testbench/runner/isolation.hpp"
#include "traces/trace.hpp"

namespace hcasim {

/// A recorded workload that has been read through once.
struct RecordedWorkload {
  TraceInput input;
  TraceSummary summary;
};

/// Listens to one simulation, inside its process: a timeline, for instance.
class Recorder {
 public:
  virtual ~Recorder() = default;

  /// Called for each node, by the name that its result has, when set-up is over and the workload is about to
  /// start.
  virtual void attach(std::string_view node, Probe& probe, Time start) = 0;
  /// Called only if the simulation finished.
  virtual void finish(Time end) = 0;
};

/// One workload under one mode.
struct Job {
  Config config;
  std::string mode;
  std::string label;                      ///< For the result: the mode with its overrides. `mode` if empty.
  std::string config_name;                ///< For the result.
  std::optional<RecordedWorkload> trace;  ///< Without it the I/Os are generated.
  bool verify = false;
  /// Called in the simulation's own process.
  std::function<std::unique_ptr<Recorder>()> make_recorder;
  /// Whether each cache also counts the misses of every other size.
  bool cache_curves = false;
};

/// Why the card has no such mode, whatever the workload; nothing if it has, or can have it as a what-if.
std::optional<std::string> why_card_lacks_mode(const Config& config, std::string_view mode);

/// Why the mode cannot run this job; nothing if it can. Throws InputError if there is no such mode.
std::optional<std::string> why_mode_does_not_apply(const Job& job);

/// Simulates in this process, which can be done only once. Throws InputError or SimulationError.
RunResult simulate_here(const Job& job);

/// Simulates each job in a child process, `parallel` at a time. The results are in the jobs' order. Throws
/// the error of the first job that failed, whatever `parallel` is. `progress` is told how many have ended.
std::vector<RunResult> run_jobs(std::span<const Job> jobs, unsigned parallel,
                                const std::function<void(std::size_t)>& progress = {});
RunResult run_job(const Job& job);

}  // namespace hcasim

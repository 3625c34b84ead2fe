#pragma once

#include <map>
#include <vector>

#include "testbench/cluster/cluster.hpp"
#include "testbench/results/latency_histogram.hpp"
#include "testbench/results/result.hpp"

namespace hcasim {

/// The I/Os that a measurement will see.
struct MeasuredIos {
  std::uint64_t before = 0;  ///< Those of the warm-up, which have lower numbers.
  std::uint64_t count = 0;
  std::uint32_t depth = 0;  ///< Of a closed loop; 0 if the workload sets the pace.
};

/// Turns what the client's probe reports into the figures of a result.
class Metrics final : public ProbeListener {
 public:
  using ExtraResources = std::function<std::vector<ResourceUse>()>;

  /// Measuring starts now, when no I/O is under way.
  Metrics(Cluster& nodes, MeasuredIos plan, ExtraResources extra);

  /// Polling counts as the cost of I/O only while the program waits, and not while it computes.
  void set_program_waits(bool waits);
  void on_command(const CommandRecord& command) override;
  void on_io(const IoRecord& io) override;

  void fill(RunResult& result) const;

 private:
  struct CommandSums {
    std::uint64_t count = 0;
    std::array<double, count_of<CommandPhase>> phases_us{};
  };
  struct Reading {
    Time time;
    Time cpu;
    std::vector<ResourceUse> resources;
    std::array<std::uint64_t, count_of<Counter>> counters{};
  };

  Reading read() const;
  bool is_too_short(const RunResult& result) const;

  Cluster& nodes_;
  ExtraResources extra_;
  MeasuredIos plan_;
  std::uint64_t first_timed_;
  std::uint64_t first_sample_;
  bool program_waits_ = false;
  Time polled_at_last_wait_;
  Time polled_meanwhile_;  ///< While the program did not wait.
  Reading start_;
  std::uint64_t ios_ = 0;
  std::uint64_t timed_ios_ = 0;
  double in_flight_us_ = 0;  ///< The sum of all latencies.
  std::uint64_t failed_ = 0;
  std::uint64_t bytes_ = 0;
  std::array<double, count_of<Phase>> phases_ps_{};
  LatencyHistogram latencies_;
  std::map<std::string_view, CommandSums> commands_;
  std::vector<IoRecord> samples_;
};

}  // namespace hcasim

#pragma once

#include <map>
#include <vector>

#include "testbench/cluster/node_pair.hpp"
#include "testbench/results/latency_histogram.hpp"
#include "testbench/results/result.hpp"

namespace hcasim {

/// Turns what the client's probe reports into the figures of a result.
class Metrics final : public ProbeListener {
 public:
  using ExtraResources = std::function<std::vector<ResourceUse>()>;

  /// Measuring starts now, or once `warmup` I/Os have finished. `total` is how many there will be in all.
  Metrics(NodePair& nodes, std::uint64_t warmup, std::uint64_t total, ExtraResources extra);

  void on_command(const CommandRecord& command) override;
  void on_io(const IoRecord& io) override;

  /// `idle_cause` is the bottleneck if no resource is.
  void fill(RunResult& result, std::string_view idle_cause) const;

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

  NodePair& nodes_;
  ExtraResources extra_;
  std::uint64_t warmup_;
  std::uint64_t first_sample_;
  Reading start_;
  std::uint64_t ios_ = 0;
  std::uint64_t failed_ = 0;
  std::uint64_t bytes_ = 0;
  std::array<double, count_of<Phase>> phases_ps_{};
  LatencyHistogram latencies_;
  std::map<std::string_view, CommandSums> commands_;
  std::vector<IoRecord> samples_;
};

}  // namespace hcasim

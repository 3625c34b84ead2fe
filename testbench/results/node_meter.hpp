#pragma once

#include <functional>
#include <map>
#include <optional>

#include "testbench/cluster/cluster.hpp"
#include "testbench/results/result.hpp"

namespace hcasim {

/// Measures one node from its construction on.
class NodeMeter final : public ProbeListener {
 public:
  /// Gives the resources that software has on that node, such as locks.
  using SoftwareResources = std::function<std::vector<ResourceUse>()>;

  /// `waiting` is how many of the node's programs are waiting for I/O.
  NodeMeter(Cluster& cluster, std::uint32_t node, int waiting, SoftwareResources software);

  /// Takes the CPU time for each I/O from whole rounds of a closed loop of that depth, without the first and
  /// the last, in which the loop fills and empties.
  void use_steady_rounds(std::uint32_t depth) { round_ = depth; }
  /// Polling counts as the cost of I/O only while a program waits, and not while all of them compute.
  void mark_wait(bool begins);

  /// Summed over the node's programs.
  double waited_us() const { return waited_us_ + waiting_ * (sim_now() - waiting_changed_).us(); }

  void on_command(const CommandRecord& command) override;
  void on_io(const IoRecord& io) override;
  void on_service(const ServiceRecord& service) override;

  /// What it has measured up to now.
  void fill(NodeResult& result) const;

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
    std::array<CacheCounts, count_of<CacheId>> caches;
  };
  struct Volume {
    std::uint64_t ios = 0;
    std::uint64_t bytes = 0;
  };

  Time cpu_time() const;
  Reading read() const;
  std::optional<double> steady_cpu_us_per_io() const;

  Cluster& cluster_;
  std::uint32_t number_;
  const Node& node_;
  SoftwareResources software_;
  int waiting_;
  Time waiting_changed_ = sim_now();
  double waited_us_ = 0;  ///< Up to then.
  Time polled_at_last_wait_;
  Time polled_meanwhile_;  ///< While no program waited.
  Reading start_;
  Volume made_;
  Volume served_;
  std::uint32_t round_ = 0;
  // The CPU time at the end of the first round, and of the latest two.
  Time cpu_after_first_round_;
  Time cpu_a_round_ago_;
  Time cpu_after_latest_round_;
  Time last_io_;
  double latency_us_ = 0;
  std::map<std::string_view, CommandSums> commands_;
};

}  // namespace hcasim

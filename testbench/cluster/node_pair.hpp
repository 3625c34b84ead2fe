#pragma once

#include "model/fabric/link.hpp"
#include "testbench/cluster/node.hpp"

namespace hcasim {

/// Two nodes and a cable. There can be only one in a process; see isolation.hpp.
class NodePair {
 public:
  explicit NodePair(const NodeParams& params);

  /// Simulates until `director` returns. It is a plain SystemC thread that belongs to neither node and takes
  /// no CPU time. Rethrows what any thread threw; a deadlock is a SimulationError that says who waits for
  /// what.
  void run(const std::function<void()>& director);
  /// From now on the run fails, with an error that says who spins, if `progress` stays the same for
  /// `patience` simulation steps.
  void watch(std::function<std::uint64_t()> progress, std::uint64_t patience);
  /// For the director.
  static void pass(Time duration) { sc_core::wait(to_sc(duration)); }

  /// Each is named "client_..." or "server_...", but for the link.
  std::vector<ResourceUse> resources() const;

  Node client;
  Node server;
  Link link;

 private:
  void check_progress();

  std::function<std::uint64_t()> progress_;
  std::uint64_t patience_ = 0;
  std::uint64_t last_progress_ = 0;
  std::uint64_t steps_at_last_progress_ = 0;
  Time time_of_last_progress_;
};

}  // namespace hcasim

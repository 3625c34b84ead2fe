#pragma once

#include <deque>
#include <optional>
#include <span>

#include "model/fabric/switch.hpp"
#include "testbench/cluster/node.hpp"

namespace hcasim {

struct NodeSpec {
  std::string name;
  NodeParams params;
};

/// Nodes and the fabric between them: a cable for two, and otherwise a switch. There can be only one in a
/// process; see isolation.hpp.
class Cluster {
 public:
  /// The switch is as the last node's parameters have it.
  explicit Cluster(std::span<const NodeSpec> specs);
  /// A client and a server that are alike.
  explicit Cluster(const NodeParams& params)
      : Cluster(std::array<NodeSpec, 2>{{{"client", params}, {"server", params}}}) {}

  std::uint32_t size() const { return static_cast<std::uint32_t>(nodes_.size()); }
  Node& node(std::uint32_t number) { return nodes_[number]; }
  /// Where there are such roles, the clients come first and the server last.
  Node& client() { return nodes_.front(); }
  Node& server() { return nodes_.back(); }
  /// Of the node's own resources, and of the busier direction of its cable, which is called "link".
  std::vector<ResourceUse> resources(std::uint32_t number) const;

  /// Simulates until `director` returns. It is a thread that belongs to no node, takes no CPU time, and runs
  /// after all else that happens at the same time. Rethrows what any thread threw; a deadlock is a
  /// SimulationError that says who waits for what.
  void run(const std::function<void()>& director);
  /// For the director.
  static void pass(Time duration) { wait_until(sim_now() + duration); }

  /// From now on the run fails, with an error that says who spins, if `progress` stays the same for
  /// `patience` simulation steps.
  void watch(std::function<std::uint64_t()> progress, std::uint64_t patience);
  /// Called, if set, when nothing is left to happen. It may start something, or throw an error of its own.
  std::function<void()> on_standstill;

 private:
  /// The moment at which progress was last seen to change.
  struct Milestone {
    std::uint64_t progress = 0;
    std::uint64_t step = 0;
    Time time;
  };

  void check_standstill();
  void check_progress();

  std::deque<Node> nodes_;
  std::optional<Link> cable_;
  std::optional<Switch> switch_;
  std::function<std::uint64_t()> progress_;
  std::uint64_t patience_ = 0;
  Milestone milestone_;
};

}  // namespace hcasim

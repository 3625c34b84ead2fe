#pragma once

#include <deque>
#include <memory>

#include "testbench/audit/audit.hpp"
#include "testbench/cluster/cluster.hpp"
#include "testbench/protocol/requester.hpp"
#include "testbench/results/metrics.hpp"
#include "testbench/results/node_meter.hpp"
#include "testbench/runner/job.hpp"

namespace hcasim {

/// A node as a scenario asks for it.
struct NodePlan {
  std::string name;
  std::string role;
  const Config* config = nullptr;
};

/// A node of a run, with what watches it.
struct RunningNode {
  RunningNode(Node& hardware, const NodePlan& plan)
      : node(hardware), config(*plan.config), result{plan.name, plan.role} {}

  /// Runs `start_modes` on the node, and counts what it takes as set-up.
  void set_up(const std::function<void()>& start_modes);
  /// One of its programs has begun or ended a wait for I/O.
  void mark_wait(bool begins);

  Node& node;
  const Config& config;
  Audit audit{node.probe};
  std::optional<Driver> driver;
  std::deque<Side> sides;
  NodeMeter::SoftwareResources locks;  ///< If it has any beside those for copies.
  int waiting = 0;
  std::optional<NodeMeter> meter;
  NodeResult result;
};

/// What every scenario starts from.
struct RunSetup {
  const Job& job;
  RunParams run;
  const ModeInfo& mode;
  Config config;  ///< With the hardware that the mode needs.
  Instruments instruments;

  /// What a message must be able to hold.
  std::uint32_t inline_capacity() const;
  bool assumes_buffers() const;
};

/// Who talks to whom. All calls but the first are the director's.
class Scenario {
 public:
  virtual ~Scenario() = default;

  virtual std::vector<NodePlan> plan() const = 0;
  /// Connects the nodes, whose drivers are loaded, and sets their modes up.
  virtual void set_up(Cluster& cluster, std::deque<RunningNode>& nodes) = 0;
  /// Replays the workload, and calls `start_measuring` when its warm-up is over.
  virtual void play(const std::function<void(MeasuredIos)>& start_measuring) = 0;
  /// Adds what only this kind of run knows. It is called when the last I/O has ended.
  virtual void describe(RunResult& result) = 0;
  /// Grows as long as the workload gets on.
  virtual std::uint64_t events_ended() const = 0;
};

std::unique_ptr<Scenario> clients_and_server(const RunSetup& setup);
std::unique_ptr<Scenario> talking_ranks(const RunSetup& setup);
/// For a trace that names its peers: why its ranks cannot talk to each other in this run, as a sentence.
/// Empty if they can.
std::string why_ranks_cannot_talk(const RunSetup& setup);

}  // namespace hcasim

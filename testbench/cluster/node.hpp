#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "model/adapter/adapter.hpp"
#include "model/fabric/bus.hpp"
#include "model/host/host_memory.hpp"
#include "testbench/cluster/node_params.hpp"
#include "testbench/cluster/node_platform.hpp"

namespace hcasim {

/// Code that was started on a node. The director may wait for it.
class Task {
 public:
  bool finished() const { return finished_; }
  void join();

 private:
  friend class Node;
  bool finished_ = false;
  Condition ended_;
};

/// A host with its adapter.
class Node : public sc_core::sc_module {
 public:
  const Lid lid;
  Probe probe;
  HostMemory memory;
  MemoryBus memory_bus;
  Cpu cpu;
  Bus bus;
  Adapter adapter;
  NodePlatform platform;
  /// Driven only on a node that awaits a subnet manager, whose software is a guest. Others get its edges.
  sc_core::sc_signal<bool> interrupt_line{"interrupt_line"};

  Node(const sc_core::sc_module_name& name, const NodeParams& params, Lid own_lid);

  /// Runs `body` on a new thread of this node, which is where driver code must run.
  std::shared_ptr<Task> start(std::string thread_name, std::function<void()> body);
  /// The same, and waits for it. For the director.
  void call(std::function<void()> body) { start("main", std::move(body))->join(); }

  std::vector<ResourceUse> resources() const;

 private:
  std::uint32_t cores_;
};

}  // namespace hcasim

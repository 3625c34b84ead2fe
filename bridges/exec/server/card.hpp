#pragma once

#include <map>
#include <memory>

#include "bridges/account.hpp"
#include "bridges/exec/protocol.hpp"
#include "host_driver/driver.hpp"
#include "testbench/cluster/cluster.hpp"

namespace hcasim::exec {

class QueuePair;

/// One of the two devices: a node with its driver loaded.
class Card : private ProbeListener {
 public:
  /// On a thread of the node.
  Card(Node& on, std::uint32_t number, const Config& config);

  Extent all_memory() const { return {{}, node.memory.bytes.size()}; }
  /// Applies the DMA writes that are due, and tells when the next one is.
  Time next_dma_write() const {
    return node.memory.bytes.next_write_to(sim_now(), 0, node.memory.bytes.size());
  }
  std::shared_ptr<QueuePair> find_qp(std::uint32_t number) const;

  Node& node;
  std::uint32_t index;
  Driver driver;
  DeviceDescription description;
  DeviceAccount account;
  Card* peer = nullptr;
  std::map<std::uint32_t, std::weak_ptr<QueuePair>> qps;

 private:
  void on_command(const CommandRecord& command) override {
    account.commands[command.name].add(command.total);
  }
};

}  // namespace hcasim::exec

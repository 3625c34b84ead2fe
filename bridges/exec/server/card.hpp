#pragma once

#include <map>
#include <memory>

#include "bridges/account.hpp"
#include "bridges/exec/protocol.hpp"
#include "bridges/exec/server/lost_pages.hpp"
#include "host_driver/driver.hpp"
#include "testbench/cluster/cluster.hpp"

namespace hcasim::exec {

class Card;
class QueuePair;

using Cards = std::vector<std::unique_ptr<Card>>;

/// A device: a node with its driver loaded.
class Card : private ProbeListener {
 public:
  /// On a thread of the node.
  Card(Node& on, std::uint32_t number, const Config& config, const Cards& all);

  Extent all_memory() const { return {{}, node.memory.bytes.size()}; }
  /// Applies the DMA writes that are due, and tells when the next one is.
  Time next_dma_write() const {
    return node.memory.bytes.next_write_to(sim_now(), 0, node.memory.bytes.size());
  }
  /// The QP of that number on the port with that LID, which may be any card's.
  std::shared_ptr<QueuePair> find_qp(std::uint16_t lid, std::uint32_t number) const;
  /// Asks the card. Returns an errno.
  int query_port(std::uint8_t port, ibv_port_attr& attributes);

  Node& node;
  std::uint32_t index;
  Driver driver;
  DeviceDescription description;
  DeviceAccount account;
  LostPages lost_pages;
  std::map<std::uint32_t, std::weak_ptr<QueuePair>> qps;

 private:
  const Cards& all_;

  void on_command(const CommandRecord& command) override {
    account.commands[command.name].add(command.total);
  }
};

}  // namespace hcasim::exec

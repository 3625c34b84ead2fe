#pragma once

#include <memory>
#include <vector>

#include "base/fifo.hpp"
#include "model/fabric/link.hpp"
#include "model/fabric/switch_agent.hpp"

namespace hcasim {

/// One crossbar. Bursts for one output leave in the order in which their senders began them, and wait
/// meanwhile in the buffer of the port that they came in by. A full buffer stops that port's sender, so
/// nothing is lost.
class Switch : public sc_core::sc_module {
 public:
  Switch(const sc_core::sc_module_name& name, const SwitchParams& params);

  /// Cables anything with `link_out` and `link_in` to a new port. Ports count from 1. `link`
  /// describes a whole path, so its latency is split between the cables in and out.
  void connect(auto& adapter, const LinkParams& link, Probe& probe) {
    SwitchPort& port = add_port(link, probe);
    adapter.link_out(port.cable_in.in);
    port.cable_out.out(adapter.link_in);
  }

  /// Of the busier direction of that port's cable.
  Time busy(std::uint32_t port) const;

 private:
  class SwitchPort : public PacketInterface {
   public:
    SwitchPort(Switch& crossbar, std::uint32_t own_number, const LinkParams& link, Probe& probe);
    Departure carry(const Packet& packet, Passage arrival) override;

    void set_carrier(bool present) override;
    /// Returns when the burst has left.
    Time send(const Packet& packet, Passage crossed, const Wire& incoming);

    const std::uint32_t number;
    Wire cable_in;
    Wire cable_out;

   private:
    /// A burst in the buffer, and the time over which it leaves.
    struct Buffered {
      std::uint64_t bytes = 0;
      Time begin;
      Time end;
    };

    void manage(SwitchAgent& agent, const Packet& packet, Passage crossed);
    /// Returns when the burst's last byte finds room.
    Time buffer(const Buffered& burst);

    Switch& crossbar_;
    Fifo<Buffered> buffered_;  ///< The latest bursts, as far back as fills the buffer.
    std::uint64_t buffered_bytes_ = 0;
  };

  void start_of_simulation() override;
  SwitchPort& add_port(LinkParams link, Probe& probe);
  /// Null if no port has that LID.
  SwitchPort* find_port(Lid lid) const;

  SwitchParams params_;
  std::vector<std::unique_ptr<SwitchPort>> ports_;
  std::uint8_t speed_ = 0;
  std::optional<SwitchAgent> agent_;  ///< If it awaits a manager.
};

}  // namespace hcasim

#pragma once

#include "firmware_cmds/management_agent.hpp"
#include "model/fabric/packet.hpp"

namespace hcasim {

/// What takes the packets that are addressed to a port.
class PacketSink {
 public:
  virtual ~PacketSink() = default;
  virtual void receive(const Packet& packet, Passage arrival) = 0;
};

/// A place of the adapter on the fabric. A packet to its own LID never reaches the cable.
class Port final : public PacketInterface {
 public:
  using Cable = sc_core::sc_port<PacketInterface>;

  /// Without a cable it stays down.
  Port(ManagementAgent& agent, std::uint8_t number, Cable* cable)
      : agent_(agent), number_(number), managed_(agent.port(number)), cable_(cable) {}

  void deliver_to(PacketSink& sink) { sink_ = &sink; }
  ManagedPort& managed() const { return managed_; }
  Lid lid() const { return managed_.info.lid; }
  std::uint8_t number() const { return number_; }

  Departure send(const Packet& packet, Passage ready);
  /// For a packet without payload.
  Departure transmit(const Packet& packet, Time ready) { return send(packet, {ready, ready}); }
  /// Flow control: what has arrived will not all have been taken in before then.
  void report_backlog(Time emptied) { (*cable_)->withhold_credits(emptied); }

 private:
  Departure carry(const Packet& packet, Passage arrival) override;
  void set_carrier(bool present) override { agent_.hear_carrier(number_, present); }

  /// Subnet management needs only a link. All else needs `least`.
  bool passes(const Packet& packet, PortState least) const;
  bool is_addressee(const Packet& packet) const;

  ManagementAgent& agent_;
  std::uint8_t number_;
  ManagedPort& managed_;
  Cable* cable_;
  PacketSink* sink_ = nullptr;
};

/// Only the first has a cable. A card with one port never uses the second.
using Ports = std::array<Port, 2>;

}  // namespace hcasim

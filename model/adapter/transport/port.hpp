#pragma once

#include "model/fabric/packet.hpp"

namespace hcasim {

/// What takes the packets that are addressed to a port.
class PacketSink {
 public:
  virtual ~PacketSink() = default;
  virtual void receive(const Packet& packet, Passage arrival) = 0;
};

/// The adapter's place on the fabric. A packet to its own LID never reaches the cable.
class Port final : public PacketInterface {
 public:
  explicit Port(sc_core::sc_port<PacketInterface>& cable) : cable_(cable) {}

  void deliver_to(PacketSink& sink) { sink_ = &sink; }
  void assign(Lid lid) { lid_ = lid; }
  Lid lid() const { return lid_; }

  Departure send(const Packet& packet, Passage ready) {
    if (!packet.is_loopback()) return cable_->carry(packet, ready);
    const Time end = std::max(ready.head, ready.tail);
    sink_->receive(packet, {ready.head, end});
    return {end};
  }
  /// For a packet without payload.
  Departure transmit(const Packet& packet, Time ready) { return send(packet, {ready, ready}); }
  /// Flow control: what has arrived will not all have been taken in before then.
  void report_backlog(Time emptied) { cable_->withhold_credits(emptied); }

 private:
  /// A port that has no LID takes whatever its cable brings.
  Departure carry(const Packet& packet, Passage arrival) override {
    if (packet.destination_lid == lid_ || packet.destination_lid == Lid::none || lid_ == Lid::permissive) {
      sink_->receive(packet, arrival);
    } else if (packet.is_request()) {
      transmit(packet.unanswered(), arrival.head);
    }
    return {};
  }

  sc_core::sc_port<PacketInterface>& cable_;
  PacketSink* sink_ = nullptr;
  Lid lid_ = Lid::permissive;
};

}  // namespace hcasim

#pragma once

#include "base/probe.hpp"
#include "model/fabric/link_params.hpp"
#include "model/fabric/packet.hpp"
#include "model/kernel.hpp"
#include "model/resource.hpp"

namespace hcasim {

/// One direction of a cable. The first packet of a burst is stored and forwarded, and the rest cut through.
class Wire : public sc_core::sc_module, private PacketInterface {
 public:
  sc_core::sc_export<PacketInterface> in{"in"};
  sc_core::sc_port<PacketInterface> out{"out"};

  /// Its bursts appear on that track of `probe`.
  Wire(const sc_core::sc_module_name& name, const LinkParams& params, Probe& probe,
       std::string_view track = "link");

  /// Credits that travel on this wire hold up the other.
  void pair_with(Wire& opposite) { opposite_ = &opposite; }
  /// For a switch: the burst cuts through, and its gaps are left to bursts from other ports. `incoming` is
  /// the cable that it arrives by.
  Departure forward(const Packet& packet, Passage arrival, const Wire& incoming);
  /// How long a burst's bytes and headers take.
  Time time_of(const Packet& packet) const { return time_of(packet.length, packet.mtu); }
  Time busy() const { return channel_.busy(sim_now()); }

 private:
  Departure carry(const Packet& packet, Passage ready) override;
  void withhold_credits(Time emptied) override;
  void set_carrier(bool present) override { out->set_carrier(present); }
  Departure send(const Packet& packet, Passage ready);
  Departure send_burst(const Packet& packet, Passage ready);
  Time time_of(std::uint32_t length, std::uint32_t mtu) const;

  LinkParams params_;
  Probe& probe_;
  TrackId track_;
  Channel channel_;
  Wire* opposite_ = nullptr;
};

/// A cable between two adapters.
class Link : public sc_core::sc_module {
 public:
  Wire a_to_b;
  Wire b_to_a;

  Link(const sc_core::sc_module_name& name, const LinkParams& params, Probe& a, Probe& b);

  /// For anything with `link_out` and `link_in`, such as the adapter.
  void connect(auto& a, auto& b) {
    a.link_out(a_to_b.in);
    a_to_b.out(b.link_in);
    b.link_out(b_to_a.in);
    b_to_a.out(a.link_in);
  }
};

}  // namespace hcasim

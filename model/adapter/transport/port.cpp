#include "model/adapter/transport/port.hpp"

#include "model/fabric/port_counting.hpp"

namespace hcasim {
namespace {

/// What a requester gets in place of an answer that was lost.
Packet silence_in_place_of(const Packet& answer) { return answer.unanswered().unanswered(); }

}  // namespace

inline bool Port::passes(const Packet& packet, PortState least) const {
  const PortState state = managed_.info.state;
  return state >= least || !packet.takes_wire_time() ||
         (packet.is_subnet_management() && state != PortState::down);
}

// A port that has no LID takes whatever its cable brings.
inline bool Port::is_addressee(const Packet& packet) const {
  const Lid destination = packet.destination_lid;
  if (destination == lid() || lid() == Lid::permissive) return true;
  if (packet.transport != Transport::ud) return destination == Lid::none;
  return is_multicast(destination) || (destination == Lid::permissive && packet.is_subnet_management());
}

Departure Port::send(const Packet& packet, Passage ready) {
  const Time end = std::max(ready.head, ready.tail);
  if (!passes(packet, PortState::active) || cable_ == nullptr) [[unlikely]] {
    count_up(managed_.counters.discards, packet.packets());
    if (packet.expects_answer()) sink_->receive(packet.unanswered(), {end, end});
    if (!packet.is_request() && cable_ != nullptr) transmit(silence_in_place_of(packet), end);
    return {end};
  }
  // A group's members on this port get a copy too.
  const bool to_group = packet.transport == Transport::ud && is_multicast(packet.destination_lid);
  if (packet.is_loopback() || to_group) sink_->receive(packet, {ready.head, end});
  if (packet.is_loopback()) return {end};
  count_traffic(packet, managed_.counters.words_sent, managed_.counters.packets_sent);
  return (*cable_)->carry(packet, ready);
}

Departure Port::carry(const Packet& packet, Passage arrival) {
  if (is_addressee(packet) && passes(packet, PortState::armed)) [[likely]] {
    count_traffic(packet, managed_.counters.words_received, managed_.counters.packets_received);
    sink_->receive(packet, arrival);
  } else if (packet.expects_answer()) {
    transmit(packet.unanswered(), arrival.head);
  } else if (!packet.is_request() && is_addressee(packet)) {
    sink_->receive(silence_in_place_of(packet), arrival);
  }
  return {};
}

}  // namespace hcasim

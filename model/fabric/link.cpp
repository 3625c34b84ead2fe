#include "model/fabric/link.hpp"

#include <array>

namespace hcasim {
namespace {

std::uint32_t last_packet_length(const Packet& packet) {
  return packet.length <= packet.mtu ? packet.length : (packet.length - 1) % packet.mtu + 1;
}

}  // namespace

Wire::Wire(const sc_core::sc_module_name& name, const LinkParams& params, Probe& probe,
           std::string_view track)
    : sc_module(name), params_(params), probe_(probe), track_(probe.track(track)) {
  in.bind(*this);
}

Time Wire::time_of(std::uint32_t length, std::uint32_t mtu) const {
  const std::uint64_t packets = packets_of(length, mtu);
  return params_.rate.time_for(length + packets * params_.packet_overhead);
}

Departure Wire::carry(const Packet& packet, Passage ready) {
  const Departure departure = send(packet, ready);
  // An adapter sends one burst at a time, so the wire idles in that burst's gaps.
  if (packet.is_burst()) channel_.hold_until(departure.end);
  return departure;
}

Departure Wire::forward(const Packet& packet, Passage arrival, const Wire& incoming) {
  if (!packet.takes_wire_time()) return send(packet, arrival);
  // `arrival` says when packets have come in whole. One may start to leave before that, but neither its first
  // byte nor its last can leave before it has come. So the faster of the two cables sets the overlap.
  const auto overlap = [&](std::uint32_t bytes) {
    return std::min(time_of(bytes, packet.mtu), incoming.time_of(bytes, packet.mtu));
  };
  return send(packet, {arrival.head - overlap(std::min(packet.length, packet.mtu)),
                       arrival.tail - overlap(last_packet_length(packet))});
}

void Wire::withhold_credits(Time emptied) {
  // The far end may send again as soon as no more than a buffer's worth is left to take in.
  opposite_->channel_.hold_until(emptied - params_.rate.time_for(params_.buffer));
}

Departure Wire::send(const Packet& packet, Passage ready) {
  if (packet.is_burst()) return send_burst(packet, ready);
  Time end = ready.head;
  if (packet.takes_wire_time()) {
    const Time header = params_.rate.time_for(params_.packet_overhead);
    end = channel_.book_control(sim_now(), ready.head, header, params_.rate.time_for(packet.mtu)) + header;
  }
  out->carry(packet, {end + params_.latency, end + params_.latency});
  return {end};
}

[[gnu::always_inline]] inline Departure Wire::send_burst(const Packet& packet, Passage ready) {
  const Time whole = time_of(packet);
  const Time packet_time = time_of(packet.mtu, packet.mtu);
  const Time start = channel_.book_payload(ready.head, whole);
  const Time end = std::max(start + whole, ready.tail + time_of(last_packet_length(packet), packet.mtu));

  static constexpr auto names =
      std::to_array<std::string_view>({"send", "RDMA write", "read request", "read response"});
  probe_.span(track_, names[static_cast<std::size_t>(packet.kind)], start, end, IoId::none, packet.length);
  const Passage arrival{start + std::min(whole, packet_time) + params_.latency, end + params_.latency};
  const Time taken_in = out->carry(packet, arrival).end;
  return {std::max(end, taken_in), packet_time};
}

Link::Link(const sc_core::sc_module_name& name, const LinkParams& params, Probe& a, Probe& b)
    : sc_module(name), a_to_b("a_to_b", params, a), b_to_a("b_to_a", params, b) {
  a_to_b.pair_with(b_to_a);
  b_to_a.pair_with(a_to_b);
}

}  // namespace hcasim

#include "model/fabric/link.hpp"

#include <array>

namespace hcasim {

Wire::Wire(const sc_core::sc_module_name& name, const LinkParams& params, Probe& probe)
    : sc_module(name), params_(params), probe_(probe), track_(probe.track("link")) {
  in.bind(*this);
}

void Wire::b_transport(Packet& packet, sc_core::sc_time& delay) {
  const Time now = sim_now();
  const Time ready = now + from_sc(delay);
  if (packet.kind == PacketKind::credit) {
    opposite_->channel_.hold_until(packet.tail - params_.rate.time_for(params_.buffer));
    return;
  }
  Time head = ready + params_.latency;
  if (packet.kind <= PacketKind::read_response) {
    head = carry_burst(packet, ready);
  } else if (packet.kind <= PacketKind::not_ready) {
    const Time wire = params_.rate.time_for(params_.packet_overhead);
    head =
        channel_.book_control(now, ready, wire, params_.rate.time_for(packet.mtu)) + wire + params_.latency;
    packet.tail = head;
  }
  delay = to_sc(head - now);
  out->b_transport(packet, delay);
}

Time Wire::carry_burst(Packet& packet, Time ready) {
  const std::uint32_t packets =
      packet.length <= packet.mtu ? 1 : (packet.length + packet.mtu - 1) / packet.mtu;
  const auto wire_time = [&](std::uint64_t bytes, std::uint64_t count) {
    return params_.rate.time_for(bytes + count * params_.packet_overhead);
  };
  const Time whole = wire_time(packet.length, packets);
  const Time last = wire_time(packet.length - (packets - 1) * packet.mtu, 1);
  packet.packet_time = wire_time(packet.mtu, 1);

  const Time start = channel_.book_payload(ready, whole);
  const Time end = std::max(start + whole, packet.tail + last);
  channel_.hold_until(end);
  packet.one_packet_left = end - packet.packet_time;
  packet.tail = end + params_.latency;

  static constexpr auto names =
      std::to_array<std::string_view>({"send", "RDMA write", "read request", "read response"});
  probe_.span(track_, names[static_cast<std::size_t>(packet.kind)], start, end, IoId::none, packet.length);
  return start + std::min(whole, packet.packet_time) + params_.latency;
}

Link::Link(const sc_core::sc_module_name& name, const LinkParams& params, Probe& a, Probe& b)
    : sc_module(name), a_to_b("a_to_b", params, a), b_to_a("b_to_a", params, b) {
  a_to_b.pair_with(b_to_a);
  b_to_a.pair_with(a_to_b);
}

}  // namespace hcasim

#include "model/fabric/switch.hpp"

namespace hcasim {

Switch::Switch(const sc_core::sc_module_name& name, const SwitchParams& params)
    : sc_module(name), params_(params) {}

Switch::SwitchPort& Switch::add_port(LinkParams link, Probe& probe) {
  link.latency = link.latency / 2;
  return *ports_.emplace_back(std::make_unique<SwitchPort>(*this, link, probe));
}

Switch::SwitchPort* Switch::find_port(Lid lid) const {
  return lid != Lid::none && raw(lid) <= ports_.size() ? ports_[raw(lid) - 1].get() : nullptr;
}

Time Switch::busy(Lid lid) const {
  const SwitchPort& port = *find_port(lid);
  return std::max(port.cable_in.busy(), port.cable_out.busy());
}

Switch::SwitchPort::SwitchPort(Switch& crossbar, const LinkParams& link, Probe& probe)
    : cable_in(sc_core::sc_gen_unique_name("to_switch"), link, probe),
      cable_out(sc_core::sc_gen_unique_name("from_switch"), link, probe, "link from switch"),
      crossbar_(crossbar) {
  cable_in.out(*this);
  cable_in.pair_with(cable_out);
}

Departure Switch::SwitchPort::carry(const Packet& packet, Passage arrival) {
  const Time latency = crossbar_.params_.latency;
  const Passage crossed{arrival.head + latency, arrival.tail + latency};
  SwitchPort* destination = crossbar_.find_port(packet.destination_lid);
  if (destination == nullptr) {
    if (packet.is_request()) cable_out.forward(packet.unanswered(), crossed, cable_in);
    return {};
  }
  const Time left = destination->cable_out.forward(packet, crossed, cable_in).end;
  if (!packet.is_burst()) return {};
  return {buffer({packet.length, left - destination->cable_out.time_of(packet), left})};
}

// Room is freed in the order in which it was taken. The newest byte fits once the byte that came a whole
// buffer before it has left.
Time Switch::SwitchPort::buffer(const Buffered& burst) {
  const std::uint64_t capacity = crossbar_.params_.buffer;
  if (burst.bytes == 0) return {};
  buffered_.push(burst);
  buffered_bytes_ += burst.bytes;
  Time room;
  while (buffered_.size() > 1 && buffered_bytes_ - buffered_.front().bytes >= capacity) {
    room = std::max(room, buffered_.front().end);
    buffered_bytes_ -= buffered_.front().bytes;
    buffered_.pop();
  }
  if (buffered_bytes_ <= capacity) return room;
  const Buffered& oldest = buffered_.front();
  const double share_to_leave =
      static_cast<double>(buffered_bytes_ - capacity) / static_cast<double>(oldest.bytes);
  return std::max(room, oldest.begin + (oldest.end - oldest.begin).scaled(share_to_leave));
}

}  // namespace hcasim

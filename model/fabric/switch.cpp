#include "model/fabric/switch.hpp"

#include "model/fabric/port_counting.hpp"

namespace hcasim {

Switch::Switch(const sc_core::sc_module_name& name, const SwitchParams& params)
    : sc_module(name), params_(params) {}

Switch::SwitchPort& Switch::add_port(LinkParams link, Probe& probe) {
  link.latency = link.latency / 2;
  speed_ = speed_code(link);
  const auto number = static_cast<std::uint32_t>(ports_.size() + 1);
  return *ports_.emplace_back(std::make_unique<SwitchPort>(*this, number, link, probe));
}

void Switch::start_of_simulation() {
  if (!params_.awaits_manager) return;
  agent_.emplace(static_cast<std::uint8_t>(ports_.size()), speed_);
  agent_->on_carrier = [this](std::uint8_t port, bool present) {
    ports_[port - 1]->cable_out.in->set_carrier(present);
  };
}

Switch::SwitchPort* Switch::find_port(Lid lid) const {
  const std::uint32_t number = agent_ ? agent_->port_for(lid) : raw(lid);
  return number != 0 && number <= ports_.size() ? ports_[number - 1].get() : nullptr;
}

Time Switch::busy(std::uint32_t port) const {
  return std::max(ports_[port - 1]->cable_in.busy(), ports_[port - 1]->cable_out.busy());
}

Switch::SwitchPort::SwitchPort(Switch& crossbar, std::uint32_t own_number, const LinkParams& link,
                               Probe& probe)
    : number(own_number),
      cable_in(sc_core::sc_gen_unique_name("to_switch"), link, probe),
      cable_out(sc_core::sc_gen_unique_name("from_switch"), link, probe, "link from switch"),
      crossbar_(crossbar) {
  cable_in.out(*this);
  cable_in.pair_with(cable_out);
}

void Switch::SwitchPort::set_carrier(bool present) {
  std::optional<SwitchAgent>& agent = crossbar_.agent_;
  if (!agent) return;
  const auto own = static_cast<std::uint8_t>(number);
  agent->hear_carrier(own, present);
  cable_out.in->set_carrier(agent->port(own).sends_carrier());
}

Time Switch::SwitchPort::send(const Packet& packet, Passage crossed, const Wire& incoming) {
  if (crossbar_.agent_) {
    PortCounters& counters = crossbar_.agent_->port(static_cast<std::uint8_t>(number)).counters;
    count_traffic(packet, counters.words_sent, counters.packets_sent);
  }
  return cable_out.forward(packet, crossed, incoming).end;
}

void Switch::SwitchPort::manage(SwitchAgent& agent, const Packet& packet, Passage crossed) {
  std::optional<SwitchAgent::Outgoing> outgoing = agent.handle(packet, static_cast<std::uint8_t>(number));
  if (!outgoing) return;
  outgoing->header.data = outgoing->data;
  crossbar_.ports_[outgoing->port - 1]->send(outgoing->header, crossed, cable_in);
}

Departure Switch::SwitchPort::carry(const Packet& packet, Passage arrival) {
  const Time latency = crossbar_.params_.latency;
  const Passage crossed{arrival.head + latency, arrival.tail + latency};
  std::optional<SwitchAgent>& agent = crossbar_.agent_;
  if (agent) {
    PortCounters& counters = agent->port(static_cast<std::uint8_t>(number)).counters;
    count_traffic(packet, counters.words_received, counters.packets_received);
    if (agent->is_addressee(packet)) {
      manage(*agent, packet, crossed);
      return {};
    }
  }
  if (is_multicast(packet.destination_lid) && packet.transport == Transport::ud) {
    Time left = crossed.tail;
    for (const std::unique_ptr<SwitchPort>& port : crossbar_.ports_) {
      if (port.get() != this && (!agent || agent->forwards(packet.destination_lid, port->number)))
        left = std::max(left, port->send(packet, crossed, cable_in));
    }
    return {buffer({packet.length, left - cable_in.time_of(packet), left})};
  }

  SwitchPort* destination = crossbar_.find_port(packet.destination_lid);
  if (destination == nullptr) {
    if (packet.expects_answer()) cable_out.forward(packet.unanswered(), crossed, cable_in);
    return {};
  }
  const Time left = destination->send(packet, crossed, cable_in);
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

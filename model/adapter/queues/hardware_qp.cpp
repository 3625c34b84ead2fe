#include "model/adapter/queues/hardware_qp.hpp"

namespace hcasim {

HardwareQp::HardwareQp(const QpServices& services, Qpn qpn)
    : context{.local_qpn = qpn},
      send_queue(services, *this),
      receive_queue(services, context),
      posted_(services.posted),
      events_(services.events),
      port_(services.port) {}

bool HardwareQp::is_from_peer(const Packet& packet) const {
  if (packet.source != context.remote_qpn) return false;
  const bool lids_are_known = peer_lid() != Lid::none && packet.source_lid != Lid::permissive;
  if (lids_are_known) return packet.source_lid == peer_lid();
  // Otherwise all that can be told is whether it came by the cable.
  const bool peer_is_on_this_port = peer_lid() == port_.lid();
  return packet.is_loopback() == peer_is_on_this_port;
}

void HardwareQp::set_context(const QpContext& next) {
  if (next.state == QpState::error) {
    enter_error();
    return;
  }
  if (next.state == QpState::reset) {
    stop_responding();
    send_queue.reset();
    receive_queue.reset();
  }
  const Qpn qpn = context.local_qpn;
  context = next;
  context.local_qpn = qpn;
}

void HardwareQp::stop_responding() {
  ++epoch;
  if (!responses.empty()) port_.transmit(packet(PacketKind::silence, responses.front().sequence), sim_now());
  responses.clear();
  intake = Intake::open;
  expected_sequence = expected_offset = 0;
}

void HardwareQp::enter_error() {
  if (context.state == QpState::error) return;
  context.state = QpState::error;
  stop_responding();
  send_queue.flush();
  receive_queue.flush();
  posted_.apply_all_on_time();  // A receive on its way must be flushed when it arrives.
}

void HardwareQp::refuse(std::uint32_t sequence, Syndrome syndrome) {
  Packet nak = packet(PacketKind::nak, sequence);
  nak.syndrome = syndrome;
  port_.transmit(nak, sim_now());
  // A remote operation error is one that a receive's own CQE has reported.
  if (syndrome != Syndrome::remote_operation) {
    const EventType type =
        syndrome == Syndrome::remote_access ? EventType::access_violation : EventType::invalid_request;
    events_.post({.type = type, .queue = raw(context.local_qpn)}, sim_now());
  }
  enter_error();
}

}  // namespace hcasim

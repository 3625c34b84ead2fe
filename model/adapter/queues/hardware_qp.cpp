#include "model/adapter/queues/hardware_qp.hpp"

namespace hcasim {

HardwareQp::HardwareQp(const QpServices& services, Qpn qpn)
    : context{.local_qpn = qpn},
      send_queue(services, *this),
      receive_queue(services, context),
      posted_(services.posted),
      events_(services.events),
      ports_(services.ports),
      port_(&ports_.front()) {}

bool HardwareQp::is_from_peer(const Packet& packet) const {
  if (packet.source != context.remote_qpn) return false;
  const bool lids_are_known = peer_lid() != Lid::none && packet.source_lid != Lid::permissive;
  if (lids_are_known) return packet.source_lid == peer_lid();
  // Otherwise all that can be told is whether it came by the cable.
  const bool peer_is_on_this_port = peer_lid() == port_->lid();
  return packet.is_loopback() == peer_is_on_this_port;
}

QpContext HardwareQp::present_context() const {
  QpContext present = context;
  present.receive_psn = expected_sequence & psn_mask;
  present.send_psn = send_queue.next_sequence() & psn_mask;
  return present;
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
  const QpState before = context.state;
  const Qpn qpn =
      before == QpState::reset && next.state == QpState::init ? next.local_qpn : context.local_qpn;
  context = next;
  context.local_qpn = qpn;
  port_ = &ports_[context.port == 2 ? 1 : 0];
  if (before == QpState::init) expected_sequence = context.receive_psn;
  if (before == QpState::rtr) send_queue.number_from(context.send_psn);
  if (before == QpState::drained) send_queue.resume();
}

void HardwareQp::stop_responding() {
  ++epoch;
  if (!responses.empty()) port_->transmit(packet(PacketKind::silence, responses.front().sequence), sim_now());
  responses.clear();
  intake = Intake::open;
  expected_offset = 0;
  established = false;
}

void HardwareQp::enter_error() {
  if (context.state == QpState::error) return;
  context.state = QpState::error;
  stop_responding();
  send_queue.flush();
  receive_queue.flush();
  if (context.uses_srq) tell_host(EventType::last_wqe);
  posted_.apply_all_on_time();  // A receive on its way must be flushed when it arrives.
}

void HardwareQp::refuse(std::uint32_t sequence, Syndrome syndrome) {
  Packet nak = packet(PacketKind::nak, sequence);
  nak.syndrome = syndrome;
  if (is_reliable()) port_->transmit(nak, sim_now());
  // A remote operation error is one that a receive's own CQE has reported.
  if (syndrome != Syndrome::remote_operation && is_reliable())
    tell_host(syndrome == Syndrome::remote_access ? EventType::access_violation : EventType::invalid_request);
  enter_error();
}

}  // namespace hcasim

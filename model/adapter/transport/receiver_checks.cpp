// What the receive engine decides when a burst arrives.

#include <numeric>

#include "model/adapter/transport/receiver.hpp"

namespace hcasim {

void Receiver::check(Inbound& burst) {
  const Packet& packet = burst.packet;
  burst.qp = qps_.addressee(packet.destination);
  burst.epoch = burst.qp != nullptr ? burst.qp->epoch : 0;
  burst.nak = burst.local = Syndrome::none;
  burst.blocked = false;
  burst.transfer.clear();
  burst.transfer.mtu = packet.mtu;

  const Time start = shared_engines_.start_of(std::max(sim_now(), engine_.free_at()));
  Time time =
      burst.qp != nullptr ? contexts_.use(burst.qp->context.local_qpn, packet.packets(), start) : start;
  if (packet.offset == 0) time += costs_.receive_message;
  translation_ = {};
  if (packet.transport == Transport::ud) {
    burst.verdict = check_datagram(burst, time);
  } else if (packet.is_request()) {
    burst.verdict = check_request(burst, time);
  } else if (burst.qp == nullptr || !burst.qp->awaits_answers() || !burst.qp->is_from_peer(packet)) {
    burst.verdict = Verdict::drop;
  } else {
    burst.verdict = packet.kind == PacketKind::read_response ? check_response(burst, time) : Verdict::accept;
  }
  book(burst, start,
       {Fault::none, std::max(time, translation_.first_page), std::max(time, translation_.done),
        translation_.last_lookup});
}

/// The QP for general services belongs to every partition of its port, and subnet management to none.
inline bool Receiver::check_pkey(Inbound& burst) {
  ManagedPort& port = port_.managed();
  const Packet& packet = burst.packet;
  burst.pkey_index = burst.qp->context.pkey_index;
  if (packet.destination == general_services_qp) {
    burst.pkey_index = 0;
    while (burst.pkey_index + 1U < port.pkeys.size() && !port.admits(packet.pkey, burst.pkey_index))
      ++burst.pkey_index;
  }
  if (port.admits(packet.pkey, burst.pkey_index) || packet.is_subnet_management()) return true;
  count_up(port.info.pkey_violations);
  return false;
}

Receiver::Verdict Receiver::check_datagram(Inbound& burst, Time& time) {
  const Packet& packet = burst.packet;
  HardwareQp* qp = burst.qp;
  if (qp == nullptr || !qp->can_receive() || !is_datagram(qp->context.kind()) || &qp->port() != &port_ ||
      !check_pkey(burst))
    return Verdict::drop;
  const std::uint32_t qkey =
      packet.destination == general_services_qp ? general_services_qkey : qp->context.qkey;
  if (packet.qkey != qkey && !packet.is_subnet_management()) {
    count_up(port_.managed().info.qkey_violations);
    return Verdict::drop;
  }
  const Verdict verdict = check_target(burst, time);
  if (verdict == Verdict::not_ready) return Verdict::drop;
  qp->receive_queue.release();
  return verdict;
}

[[gnu::always_inline]] inline Receiver::Verdict Receiver::check_request(Inbound& burst, Time& time) {
  using Intake = HardwareQp::Intake;
  const Packet& packet = burst.packet;
  HardwareQp* qp = burst.qp;
  if (qp == nullptr || !qp->can_receive() || qp->context.kind() != packet.transport ||
      &qp->port() != &port_ || !qp->is_from_peer(packet) || !check_pkey(burst))
    return Verdict::stay_silent;
  if (qp->intake == Intake::closed) return Verdict::drop;
  // UC gives up on a message that it has missed, and takes the next one that it sees begin.
  if (!qp->is_reliable() && packet.offset == 0) {
    qp->expected_sequence = packet.sequence;
    qp->expected_offset = 0;
  }
  if (((packet.sequence ^ qp->expected_sequence) & psn_mask) != 0 || packet.offset != qp->expected_offset) {
    return qp->intake == Intake::awaiting_retry ? Verdict::drop : Verdict::stay_silent;
  }
  if (qp->context.state == QpState::rtr && !std::exchange(qp->established, true))
    qp->tell_host(EventType::established);

  const Verdict verdict = check_target(burst, time);
  const bool spoils_a_receive = burst.local != Syndrome::none;
  if (!qp->is_reliable() && verdict != Verdict::accept && !spoils_a_receive) return Verdict::drop;
  qp->intake = verdict == Verdict::refuse ? Intake::closed : Intake::open;
  if (verdict == Verdict::not_ready) {
    qp->intake = Intake::awaiting_retry;
    qp->expected_offset = 0;
  } else if (packet.kind == PacketKind::read_request || packet.is_last()) {
    qp->expected_sequence += packets_of(packet.message_length, packet.mtu);
    qp->expected_offset = 0;
    if (packet.kind == PacketKind::send || packet.has_immediate) qp->receive_queue.release();
  } else {
    qp->expected_offset += packet.length;
  }
  return verdict;
}

[[gnu::always_inline]] inline Receiver::Verdict Receiver::check_target(Inbound& burst, Time& time) {
  const Packet& packet = burst.packet;
  HardwareQp& qp = *burst.qp;
  const auto refuse_with = [&](Syndrome nak, Syndrome local = Syndrome::none) {
    burst.nak = nak;
    burst.local = local;
    return Verdict::refuse;
  };

  if (packet.kind == PacketKind::send || packet.has_immediate) {
    const ReceiveRing::Fetch claim = qp.receive_queue.claim(time);
    if (claim == ReceiveRing::Fetch::empty) return Verdict::not_ready;
    if (claim == ReceiveRing::Fetch::unreadable)
      return refuse_with(Syndrome::remote_operation, Syndrome::local_qp_operation);
  }
  if (packet.kind == PacketKind::send) {
    const std::vector<DataSegment>& segments = qp.receive_queue.segments();
    const std::uint64_t room =
        std::accumulate(segments.begin(), segments.end(), std::uint64_t{0},
                        [](std::uint64_t sum, const DataSegment& segment) { return sum + segment.length; });
    const std::uint32_t unused =
        packet.transport == Transport::ud && !packet.has_global_header ? GlobalRouteHeader::size : 0;
    if (unused + packet.message_length > room)
      return refuse_with(Syndrome::remote_invalid_request, Syndrome::local_length);
    burst.transfer.select(segments, unused + packet.offset, packet.length, qp.receive_queue.pd(),
                          Need::local_write);
  } else if (packet.kind == PacketKind::write) {
    if (!qp.context.allow_remote_write) return refuse_with(Syndrome::remote_access);
    const DataSegment target{packet.address, packet.message_length, packet.rkey};
    burst.transfer.select({&target, 1}, packet.offset, packet.length, qp.context.pd, Need::remote_write);
  } else if (is_atomic(packet.atomic)) {
    if (!qp.context.allow_remote_atomic) return refuse_with(Syndrome::remote_access);
    if (packet.address.value % AtomicSegment::operand_size != 0)
      return refuse_with(Syndrome::remote_invalid_request);
    burst.transfer.pieces.push_back(
        {{packet.rkey, qp.context.pd, Need::remote_atomic, packet.address, 0, packet.message_length}});
  } else {
    if (!qp.context.allow_remote_read) return refuse_with(Syndrome::remote_access);
    if (packet.message_length != 0) {  // A read of no bytes is not checked against its key.
      burst.transfer.pieces.push_back(
          {{packet.rkey, qp.context.pd, Need::remote_read, packet.address, 0, packet.message_length}});
    }
  }
  translation_ = host_.translate(burst.transfer, time);
  return verdict_on(translation_.fault, burst, translation_.done);
}

Receiver::Verdict Receiver::check_response(Inbound& burst, Time& time) {
  const Packet& packet = burst.packet;
  const FetchedWqe* read = burst.qp->send_queue.awaited_read(packet.sequence);
  if (read == nullptr || read->length != packet.message_length) return Verdict::drop;
  burst.transfer.select(read->segments, packet.offset, packet.length, burst.qp->context.pd, sink_need_);
  translation_ = host_.translate(burst.transfer, time);
  return verdict_on(translation_.fault, burst, translation_.done);
}

Receiver::Verdict Receiver::verdict_on(Fault fault, Inbound& burst, Time time) {
  if (fault == Fault::none) return Verdict::accept;
  const PacketKind kind = burst.packet.kind;
  if (fault == Fault::absent_page && kind != PacketKind::read_response) {
    events_.post_page_fault(host_.faulted(), time);
    return Verdict::not_ready;
  }
  const bool own_key = kind == PacketKind::send || kind == PacketKind::read_response;
  burst.local = own_key ? Syndrome::local_protection : Syndrome::none;
  burst.nak = own_key ? Syndrome::remote_operation : Syndrome::remote_access;
  return Verdict::refuse;
}

[[gnu::always_inline]] inline void Receiver::book(Inbound& burst, Time start, Translation found) {
  const Packet& packet = burst.packet;
  Transfer& transfer = burst.transfer;
  transfer.begin = transfer.end = found.done;
  Time released = found.done;
  if (burst.verdict == Verdict::accept && transfer.length != 0) {
    const DmaPort::Booking dma = dma_.book(transfer.burst(true, packet.offset), found.first_page);
    burst.blocked = dma.blocked;
    const Time later_misses = found.done - found.first_page;
    // The last packet cannot be written before it has arrived.
    const Time last_packet = dma.first_packet - dma.started;
    const Time pipeline = std::min(found.first_page - start, costs_.receive_message);
    transfer.begin = dma.started;
    transfer.end =
        std::max({dma.done + later_misses, found.last_lookup, burst.arrival.tail + pipeline + last_packet});
    released = std::max(dma.released + later_misses, found.last_lookup);
    probe_.span(track_, packet.kind == PacketKind::write ? "RDMA write" : "scatter", start, transfer.end,
                IoId::none, packet.length);
  } else {
    transfer.clear();
  }
  if (shared_engines_.empty()) {
    engine_.book(start, released - start);
  } else {
    shared_engines_.book(start, found.done - start);
    released -= found.done - start;  // Its own lookups hold up nothing behind it.
  }
  if (released > burst.arrival.tail && !packet.is_loopback()) port_.report_backlog(released);
}

}  // namespace hcasim

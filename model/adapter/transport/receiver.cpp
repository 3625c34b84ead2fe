#include "model/adapter/transport/receiver.hpp"

#include "firmware_cmds/multicast.hpp"

namespace hcasim {
namespace {

ReceiveOpcode last_opcode(const Packet& packet) {
  using enum ReceiveOpcode;
  const bool only = packet.message_length <= packet.mtu;
  if (packet.kind == PacketKind::write) return only ? write_only_immediate : write_last_immediate;
  if (packet.invalidate) return only ? send_only_invalidate : send_last_invalidate;
  if (packet.has_immediate) return only ? send_only_immediate : send_last_immediate;
  return only ? send_only : send_last;
}

Cqe receive_entry(const Packet& packet, std::uint8_t pkey_index) {
  const bool leaves_room = packet.transport == Transport::ud && !packet.has_global_header;
  const bool has_word = packet.has_immediate || packet.invalidate;
  return {.immediate = has_word ? packet.immediate : std::uint32_t{pkey_index} << 16,
          .byte_count = packet.message_length + (leaves_room ? std::uint32_t{GlobalRouteHeader::size} : 0),
          .opcode = static_cast<std::uint8_t>(last_opcode(packet)),
          .source = packet.source,
          .source_lid = packet.source_lid,
          .service_level = packet.service_level,
          .has_global_header = packet.has_global_header};
}

}  // namespace

Receiver::Receiver(const QpServices& services, QpTable& qps, UnitPool& shared_engines, DmaPort& dma)
    : costs_(services.params.engines),
      sink_need_(services.params.card.limits.iwarp ? Need::remote_write : Need::local_write),
      qps_(qps),
      shared_engines_(shared_engines),
      tables_(services.tables),
      contexts_(services.contexts),
      host_(services.host),
      dma_(dma),
      events_(services.events),
      key_unit_(services.key_unit),
      sender_(services.sender),
      port_(services.ports.front()),
      probe_(services.probe),
      track_(probe_.track("DMA in")),
      timer_(services.posted, [this] { run(); }) {}

void Receiver::receive(const Packet& packet, Passage arrival) {
  if (packet.kind == PacketKind::ack) {
    HardwareQp* qp = qps_.find(packet.destination);
    if (qp != nullptr && qp->is_from_peer(packet))
      qp->send_queue.acknowledge(packet.sequence, contexts_.use(packet.destination, 1, arrival.head));
  } else if (packet.kind == PacketKind::cut) {
    cut_short(packet);
  } else if (packet.destination == multicast_qp && packet.transport == Transport::ud) {
    queue_for_group(packet, arrival);
  } else {
    queue(packet, arrival);
  }
}

inline void Receiver::queue(const Packet& packet, Passage arrival) {
  std::unique_ptr<Inbound>& spare = bursts_.push();
  if (!spare) spare = std::make_unique<Inbound>();
  Inbound& burst = *spare;
  burst.packet = packet;
  burst.arrival = arrival;
  burst.data.assign(packet.data.begin(), packet.data.end());
  burst.placed = 0;
  burst.limit = packet.length;
  timer_.run_at(next_check());
}

void Receiver::queue_for_group(const Packet& packet, Passage arrival) {
  if (!packet.has_global_header) return;
  TimedTables tables(tables_, arrival.head);
  const std::optional<MulticastGroup> group =
      find_group(tables, decode<GlobalRouteHeader>(packet.data).destination);
  if (!group) return;
  Packet copy = packet;
  for (const MulticastGroup::Member& member : group->members) {
    copy.destination = member.qpn;
    if (member.valid) queue(copy, {tables.time, std::max(tables.time, arrival.tail)});
  }
}

void Receiver::cut_short(const Packet& cut) {
  for (std::size_t i = 0; i < bursts_.size(); ++i) {
    Inbound& burst = *bursts_[i];
    const Packet& packet = burst.packet;
    const bool same_role =
        (packet.kind == PacketKind::read_response) == (cut.syndrome == Syndrome::remote_access);
    if (packet.source != cut.source || packet.source_lid != cut.source_lid ||
        packet.destination_lid != cut.destination_lid || packet.sequence != cut.sequence || !same_role)
      continue;
    burst.limit = std::min(burst.limit, cut.offset > packet.offset ? cut.offset - packet.offset : 0);
  }
}

// Shared engines start nothing during a flush, or the bus would work ahead while it should stand still.
Time Receiver::next_check() const {
  if (checked_ == bursts_.size()) return Time::never();
  const Time arrival = bursts_[checked_]->arrival.head;
  return shared_engines_.empty() ? arrival : std::max(arrival, engine_.free_at());
}

void Receiver::run() {
  while (!bursts_.empty()) {
    if (checked_ > 0 && bursts_.front()->transfer.end <= sim_now()) {
      // Finishing can send, flush or receive, so the burst leaves the queue first.
      std::swap(finishing_, bursts_.front());
      bursts_.pop();
      --checked_;
      finish(*finishing_);
    } else if (next_check() <= sim_now()) {
      check(*bursts_[checked_++]);
      if (!shared_engines_.empty()) overtake_slower_qps();
    } else {
      const Time next_end = checked_ > 0 ? bursts_.front()->transfer.end : Time::never();
      timer_.run_at(std::min(next_end, next_check()));
      return;
    }
  }
}

/// Moves the burst that was checked last to its place among the others, which are in the order of their ends.
void Receiver::overtake_slower_qps() {
  for (std::size_t place = checked_ - 1; place > 0; --place) {
    Inbound& burst = *bursts_[place];
    const Inbound& before = *bursts_[place - 1];
    if (before.qp == burst.qp) burst.transfer.end = std::max(burst.transfer.end, before.transfer.end);
    if (before.transfer.end <= burst.transfer.end) return;
    std::swap(bursts_[place], bursts_[place - 1]);
  }
}

void Receiver::place(Inbound& burst, std::uint32_t bytes) {
  if (burst.blocked) return;
  const std::uint32_t allowed = std::min(bytes, burst.limit - std::min(burst.limit, burst.placed));
  host_.move(burst.transfer, allowed,
             Bytes(burst.data).subspan(std::min<std::size_t>(burst.placed, burst.data.size())));
  burst.placed += bytes;
}

[[gnu::always_inline]] inline void Receiver::finish(Inbound& burst) {
  const Packet& packet = burst.packet;
  const bool is_request = packet.is_request();
  const bool stopped_since = burst.qp != nullptr && burst.qp->epoch != burst.epoch;
  if (burst.verdict == Verdict::stay_silent || (stopped_since && is_request)) {
    if (packet.expects_answer()) port_.transmit(packet.unanswered(), sim_now());
    return;
  }
  if (burst.verdict == Verdict::drop || stopped_since) return;
  if (burst.verdict == Verdict::accept) place(burst, burst.transfer.length);
  if (burst.limit != packet.length) return;
  if (is_request) {
    finish_request(burst);
  } else {
    finish_answer(burst);
  }
}

[[gnu::always_inline]] inline void Receiver::finish_request(Inbound& burst) {
  const Packet& packet = burst.packet;
  HardwareQp& qp = *burst.qp;
  if (burst.verdict == Verdict::refuse) return refuse(burst);
  if (burst.verdict == Verdict::not_ready) {
    Packet nak = qp.packet(PacketKind::not_ready, packet.sequence);
    nak.rnr_timer = qp.context.rnr_timer;
    port_.transmit(nak, sim_now());
    return;
  }
  if (packet.kind == PacketKind::read_request) {
    burst.nak = Syndrome::remote_invalid_request;
    if (qp.responses.size() >= qp.max_responder_reads()) return refuse(burst);
    qp.responses.push(
        {.sequence = packet.sequence,
         .source = {packet.address, packet.message_length, packet.rkey},
         .available = sim_now() + costs_.read_delay,
         .atomic = packet.atomic,
         .operands = is_atomic(packet.atomic) ? decode<AtomicSegment>(burst.data) : AtomicSegment{}});
    return sender_.request(qp, Sender::Role::responder);
  }
  if (!packet.is_last()) return;

  Time time = sim_now();
  if (packet.invalidate && !key_unit_.invalidate_for_peer(qp.context.pd, {packet.immediate}, time)) {
    burst.nak = Syndrome::remote_access;
    burst.local = Syndrome::local_access;
    return refuse(burst);
  }
  if (packet.kind == PacketKind::send || packet.has_immediate)
    qp.receive_queue.complete(receive_entry(packet, burst.pkey_index), packet.solicited, time);
  if (packet.expects_answer()) port_.transmit(qp.packet(PacketKind::ack, packet.sequence), sim_now());
}

void Receiver::refuse(Inbound& burst) {
  HardwareQp& qp = *burst.qp;
  qp.intake = HardwareQp::Intake::closed;
  for (std::size_t i = 0; i < checked_; ++i) {
    if (bursts_[i]->qp == &qp && bursts_[i]->packet.is_request()) bursts_[i]->verdict = Verdict::drop;
  }
  if (burst.local != Syndrome::none) qp.receive_queue.fail(burst.local);
  if (qp.responses.empty()) return qp.refuse(burst.packet.sequence, burst.nak);
  qp.responses.push({.sequence = burst.packet.sequence, .nak = burst.nak});
}

void Receiver::finish_answer(Inbound& burst) {
  const Packet& packet = burst.packet;
  HardwareSq& queue = burst.qp->send_queue;
  if (burst.verdict == Verdict::refuse) {
    queue.fail(packet.sequence, burst.local, sim_now());
  } else if (packet.kind == PacketKind::read_response) {
    if (packet.is_last()) queue.read_answered(packet.sequence);
  } else if (packet.kind == PacketKind::nak) {
    queue.fail(packet.sequence, packet.syndrome, sim_now());
  } else if (packet.kind == PacketKind::not_ready) {
    queue.not_ready(packet.sequence, packet.rnr_timer);
  } else {
    queue.unanswered(packet.sequence);
  }
}

Time Receiver::drained_at(const Flush& flush) const {
  Time drained = sim_now();
  for (std::size_t i = 0; i < checked_; ++i) {
    const Inbound& burst = *bursts_[i];
    if (flush.drains(burst.transfer, burst.packet.destination, host_))
      drained = std::max(drained, burst.transfer.next_boundary(sim_now()));
  }
  return drained;
}

void Receiver::recheck(const Flush& flush) {
  const Time now = sim_now();
  FlushDelay delay(flush, shared_engines_);
  for (std::size_t i = 0; i < checked_; ++i) {
    Inbound& burst = *bursts_[i];
    Transfer& transfer = burst.transfer;
    if (burst.verdict != Verdict::accept || burst.epoch != burst.qp->epoch) continue;

    if (transfer.length != 0 && flush.revokes(transfer, host_)) {
      const std::uint32_t done = transfer.bytes_done(now);
      place(burst, done);
      transfer.drop_front(done, now);
      const Translation found = host_.translate(transfer, now);
      delay.add_translation(found.done - now);
      // A page that goes while it is being written cannot be retried: later messages have been accepted.
      burst.verdict = verdict_on(found.fault == Fault::none ? Fault::none : Fault::protection, burst, now);
    }
    transfer.begin += delay.total();
    transfer.end += delay.total();
  }
  if (delay.total() == Time{}) return;
  engine_.book(now, delay.total());
  // Shared engines work far ahead of the bus, and what a stall has put off comes first.
  if (!shared_engines_.empty() && flush.stall() != Time{} && checked_ > 0)
    engine_.hold_until(bursts_[checked_ - 1]->transfer.end);
  // The sender is kept waiting for as long, or the stall would vanish in the length of a burst.
  Time resumes = engine_.free_at();
  if (!bursts_.empty()) resumes = std::max(resumes, bursts_.back()->arrival.tail + delay.total());
  port_.report_backlog(resumes);
}

}  // namespace hcasim

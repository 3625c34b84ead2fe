#include "model/adapter/transport/sender.hpp"

#include <algorithm>

namespace hcasim {
namespace {

Packet request_header(const HardwareQp& qp, const FetchedWqe& wqe, std::uint32_t offset) {
  using enum WqeOpcode;
  const WqeOpcode opcode = wqe.self.opcode;
  PacketKind kind = wqe.is_read() ? PacketKind::read_request : PacketKind::send;
  if (opcode == rdma_write || opcode == rdma_write_immediate) kind = PacketKind::write;
  Packet packet = qp.packet(kind, wqe.sequence);
  packet.has_immediate = opcode == send_immediate || opcode == rdma_write_immediate;
  packet.invalidate = opcode == send_invalidate;
  packet.solicited = wqe.control.solicited;
  packet.immediate = wqe.control.immediate;
  packet.rkey = wqe.remote.rkey;
  packet.address = wqe.remote.address;
  packet.message_length = wqe.length;
  packet.offset = offset;
  return packet;
}

}  // namespace

Sender::Sender(const AdapterParams& params, PostedWrites& posted, ContextCache& contexts, HostAccess& host,
               DmaPort& dma, EventUnit& events, Port& port, Probe& probe)
    : params_(params),
      contexts_(contexts),
      host_(host),
      dma_(dma),
      events_(events),
      port_(port),
      probe_(probe),
      track_(probe.track("DMA out")),
      timer_(posted, [this] { run(); }) {}

bool Sender::Turn::has_several_packets() const {
  if (role == Role::responder)
    return !qp->responses.empty() && qp->responses.front().source.length > qp->mtu();
  const FetchedWqe* wqe = qp->send_queue.sending();
  return wqe != nullptr && !wqe->is_read() && wqe->length > qp->mtu();
}

void Sender::request(HardwareQp& qp, Role role) {
  if (std::exchange(qp.queued[static_cast<std::size_t>(role)], true)) return;
  // Within its quantum a QP lets only its own other role pass, and one packet from a QP that was idle.
  const auto must_wait = [&](const Turn& turn) {
    return turn.qp != &qp && (turn.follows_a_turn || turn.has_several_packets());
  };
  const auto place =
      within_quantum_ == &qp ? std::find_if(turns_.begin(), turns_.end(), must_wait) : turns_.end();
  turns_.insert(place, {.qp = &qp, .role = role, .follows_a_turn = running_});
  if (!running_) run();
}

void Sender::resume_due_retries() {
  for (const Turn& turn : retries_) {
    if (turn.not_before <= sim_now()) {
      turns_.push_back(turn);
    } else {
      timer_.run_at(turn.not_before);
    }
  }
  std::erase_if(retries_, [](const Turn& turn) { return turn.not_before <= sim_now(); });
}

void Sender::run() {
  running_ = true;
  if (!retries_.empty()) resume_due_retries();
  while (!turns_.empty() && free_at_ <= sim_now()) {
    const Turn turn = turns_.front();
    turns_.pop_front();
    turn.qp->queued[static_cast<std::size_t>(turn.role)] = false;
    if (turn.role == Role::requester) {
      send_request(*turn.qp);
    } else {
      send_response(*turn.qp);
    }
    within_quantum_ = nullptr;
  }
  if (!turns_.empty()) timer_.run_at(free_at_);
  running_ = false;
}

std::uint32_t Sender::burst_of(const HardwareQp& qp, std::uint32_t remaining) const {
  const std::uint32_t step =
      turns_.empty() ? params_.burst : std::min(params_.burst, params_.engines.send_quantum);
  return std::min(remaining, std::max(step, qp.mtu()));
}

std::uint32_t Sender::bytes_to_move(const Packet& packet) const {
  if (params_.move_payload) return packet.length;
  if (packet.kind != PacketKind::send || packet.offset >= params_.moved_send_header) return 0;
  return std::min(packet.length, params_.moved_send_header - packet.offset);
}

void Sender::send_request(HardwareQp& qp) {
  HardwareSq& queue = qp.send_queue;
  FetchedWqe* wqe = queue.sending();
  if (wqe == nullptr) return;

  const EngineParams& costs = params_.engines;
  Packet packet = request_header(qp, *wqe, queue.bytes_sent());
  const bool gathers = !wqe->is_read() && !wqe->segments.empty() && wqe->length != 0;
  if (!wqe->is_read()) packet.length = gathers ? burst_of(qp, wqe->length - packet.offset) : wqe->length;
  Time start = contexts_.use(qp.context.local_qpn, packet.packets(), std::max(sim_now(), wqe->fetched));
  if (packet.offset == 0) start += costs.send_wqe + (wqe->follows_doorbell ? costs.doorbell : Time{});

  Fault fault = Fault::none;
  if (wqe->is_read()) {
    if (!can_scatter(qp, *wqe, start)) fault = Fault::absent_page;
  } else if (!gathers) {
    packet.data = ConstBytes(wqe->inline_data).first(bytes_to_move(packet));
  } else {
    fault = send_payload(qp, packet, wqe->segments, Need::local_read, start);
  }
  if (fault == Fault::protection) return queue.fail_current(Syndrome::local_protection, start);
  if (fault == Fault::absent_page) return queue.retry_current_at(start + rnr_delay(qp.context.rnr_timer));
  if (!gathers) send_without_dma(packet, start);
  queue.burst_sent(packet.length, free_at_);
}

bool Sender::can_scatter(HardwareQp& qp, const FetchedWqe& read, Time& time) {
  if (!params_.card.limits.on_demand_paging) return true;
  scatter_check_.mtu = qp.mtu();
  scatter_check_.select(read.segments, 0, read.length, qp.context.pd, Need::local_write);
  const Translation found = host_.translate(scatter_check_, time);
  time = found.done;
  if (found.fault == Fault::absent_page) events_.post_page_fault(host_.faulted(), time);
  return found.fault != Fault::absent_page;
}

void Sender::send_response(HardwareQp& qp) {
  if (qp.responses.empty()) return;
  Response& response = qp.responses.front();
  if (response.nak != Syndrome::none) return qp.refuse(response.sequence, response.nak);

  Packet packet = qp.packet(PacketKind::read_response, response.sequence);
  packet.message_length = response.source.length;
  packet.offset = response.offset;
  packet.length = burst_of(qp, packet.message_length - packet.offset);
  Time start = contexts_.use(qp.context.local_qpn, packet.packets(), sim_now());
  if (packet.offset == 0) start += params_.engines.read_response;

  Fault fault = Fault::none;
  if (packet.length == 0) {
    send_without_dma(packet, start);
  } else {
    fault = send_payload(qp, packet, {&response.source, 1}, Need::remote_read, start);
  }
  if (fault == Fault::protection) return qp.refuse(response.sequence, Syndrome::remote_access);
  if (fault == Fault::absent_page) {
    qp.queued[static_cast<std::size_t>(Role::responder)] = true;
    retries_.push_back({&qp, Role::responder, start + rnr_delay(qp.context.rnr_timer)});
    timer_.run_at(retries_.back().not_before);
    return;
  }
  response.offset += packet.length;
  if (packet.is_last()) qp.responses.pop();
  if (!qp.responses.empty()) request(qp, Role::responder);
}

Fault Sender::send_payload(HardwareQp& qp, Packet& packet, std::span<const DataSegment> source, Need need,
                           Time start) {
  while (!in_flight_.empty() && in_flight_.front().transfer.end <= sim_now()) in_flight_.pop();
  Outbound& burst = in_flight_.push();
  Transfer& transfer = burst.transfer;
  transfer.select(source, packet.offset, packet.length, qp.context.pd, need);
  transfer.mtu = packet.mtu;
  transfer.end = {};
  const Translation found = host_.translate(transfer, start);
  if (found.fault != Fault::none) {
    if (found.fault == Fault::absent_page) events_.post_page_fault(host_.faulted(), found.done);
    occupy_until(found.done);
    return found.fault;
  }

  data_.resize(bytes_to_move(packet));
  host_.move(transfer, packet.length, data_);
  packet.data = data_;
  const DmaPort::Booking dma = dma_.book(false, {transfer.ranges.front().address, packet.length},
                                         packet.offset, packet.mtu, found.first_page);
  const Time later_misses = found.done - found.first_page;
  const Time fetched = std::max(dma.done + later_misses, found.last_lookup);
  transfer.begin = dma.started;

  burst.qp = &qp;
  burst.epoch = qp.epoch;
  burst.packet = packet;
  probe_.span(track_, need == Need::remote_read ? "read response" : "gather", start, fetched, IoId::none,
              packet.length);

  const Departure departure = port_.send(packet, {dma.first_packet, fetched});
  // Where the link is slower than the bus, it paces the DMA.
  transfer.end = std::max(fetched, departure.one_packet_left());
  const Time buffer_has_room =
      departure.one_packet_left() - departure.packet_time * (params_.engines.prefetch_packets - 1);
  // The next burst is looked up while this one still has the bus, so only its misses leave a gap there.
  const Time bus_is_free = std::max(dma.released + later_misses - host_.hit_time(), found.last_lookup);
  // The next message starts once this one is fetched and no more than a full packet is left to send.
  occupy_until(packet.is_last() ? transfer.end : std::max(bus_is_free, buffer_has_room));
  const std::uint32_t quantum = params_.engines.send_quantum;
  if (!packet.is_last() && packet.offset % quantum + packet.length < quantum) within_quantum_ = &qp;
  return Fault::none;
}

void Sender::send_without_dma(const Packet& packet, Time ready) {
  occupy_until(std::max(ready, port_.transmit(packet, ready).one_packet_left()));
}

void Sender::occupy_until(Time time) {
  const Time from = std::max(free_at_, sim_now());
  if (time > from) busy_ += time - from;
  free_at_ = std::max(from, time);
}

Time Sender::drained_at(const Flush& flush) const {
  Time drained = sim_now();
  for (std::size_t i = 0; i < in_flight_.size(); ++i) {
    const Outbound& burst = in_flight_[i];
    if (burst.transfer.end > sim_now() && flush.drains(burst.transfer, burst.packet.source, host_)) {
      drained = std::max(drained, burst.transfer.next_boundary(sim_now()));
    }
  }
  return drained;
}

// These bursts are on the link already, so a delay goes to the bursts behind them, and a fault cuts them
// short.
void Sender::recheck(const Flush& flush) {
  const Time now = sim_now();
  Time delay = flush.stall();
  for (std::size_t i = 0; i < in_flight_.size(); ++i) {
    Outbound& burst = in_flight_[i];
    Transfer& transfer = burst.transfer;
    if (transfer.end <= now || burst.epoch != burst.qp->epoch || !flush.revokes(transfer, host_)) continue;

    transfer.drop_front(transfer.bytes_done(now), now);
    const Translation found = host_.translate(transfer, now);
    delay += found.done - now;
    if (found.fault != Fault::protection) continue;
    Packet cut = burst.qp->packet(PacketKind::cut, burst.packet.sequence);
    cut.offset = burst.packet.offset + burst.packet.length - transfer.length;
    cut.syndrome =
        burst.packet.kind == PacketKind::read_response ? Syndrome::remote_access : Syndrome::local_protection;
    port_.transmit(cut, now);
    if (cut.syndrome == Syndrome::remote_access) {
      burst.qp->refuse(cut.sequence, cut.syndrome);
    } else {
      burst.qp->send_queue.fail(cut.sequence, cut.syndrome, now);
    }
  }
  occupy_until(std::max(free_at_, now) + delay);
}

}  // namespace hcasim

// What the send path does with one burst: it looks the burst up, and then sends it.
#include <algorithm>
#include <utility>

#include <boost/endian/conversion.hpp>

#include "model/adapter/transport/datagrams.hpp"
#include "model/adapter/transport/sender.hpp"

namespace hcasim {
namespace {

void fill_request_header(Packet& packet, const HardwareQp& qp, const FetchedWqe& wqe) {
  using enum WqeOpcode;
  const WqeOpcode opcode = wqe.self.opcode;
  PacketKind kind = wqe.is_read() ? PacketKind::read_request : PacketKind::send;
  if (opcode == rdma_write || opcode == rdma_write_immediate) kind = PacketKind::write;

  packet = qp.packet(kind, wqe.sequence);
  packet.has_immediate = opcode == send_immediate || opcode == rdma_write_immediate;
  packet.invalidate = opcode == send_invalidate;
  packet.solicited = wqe.control.solicited;
  packet.immediate = wqe.control.immediate;
  packet.rkey = wqe.remote.rkey;
  packet.address = wqe.remote.address;
  packet.message_length = wqe.length;
  packet.offset = qp.send_queue.bytes_sent();
  if (is_atomic(opcode)) packet.atomic = opcode;
}

}  // namespace

std::uint32_t Sender::burst_of(const HardwareQp& qp, std::uint32_t remaining) const {
  const bool others_wait = !turns_.empty() || (!shared_engines_.empty() && !deferred_.empty());
  const std::uint32_t step =
      others_wait ? std::min(params_.burst, params_.engines.send_quantum) : params_.burst;
  return std::min(remaining, std::max(step, qp.mtu()));
}

std::uint32_t Sender::bytes_to_move(const Packet& packet) const {
  if (params_.move_payload || is_datagram(packet.transport) || is_atomic(packet.atomic)) return packet.length;
  if (packet.kind != PacketKind::send || packet.offset >= params_.moved_send_header) return 0;
  return std::min(packet.length, params_.moved_send_header - packet.offset);
}

[[gnu::always_inline]] inline Time Sender::describe_request(const FetchedWqe& wqe, Outbound& burst) const {
  const HardwareQp& qp = *burst.qp;
  Packet& packet = burst.packet;
  fill_request_header(packet, qp, wqe);
  if (!wqe.is_read() && wqe.segments.empty()) {
    packet.length = wqe.length;
  } else if (!wqe.is_read()) {
    packet.length = burst_of(qp, wqe.length - packet.offset);
    const std::uint32_t skip = wqe.gathered_before(packet.offset);
    const std::uint32_t gathered = wqe.gathered_before(packet.offset + packet.length) - skip;
    burst.transfer.select(wqe.segments, skip, gathered, qp.context.pd, Need::local_read);
  }
  if (packet.offset != 0) return {};
  return params_.engines.send_wqe + (wqe.follows_doorbell ? params_.engines.doorbell : Time{});
}

Time Sender::describe_response(const Response& response, Outbound& burst) const {
  const HardwareQp& qp = *burst.qp;
  Packet& packet = burst.packet = qp.packet(PacketKind::read_response, response.sequence);
  packet.message_length = response.source.length;
  packet.offset = response.offset;
  packet.atomic = response.atomic;
  packet.length = burst_of(qp, packet.message_length - packet.offset);
  burst.transfer.select({&response.source, 1}, packet.offset, packet.length, qp.context.pd,
                        is_atomic(response.atomic) ? Need::remote_atomic : Need::remote_read);
  return packet.offset == 0 ? params_.engines.read_response : Time{};
}

bool Sender::prepare(const Turn& turn, Outbound& burst) {
  HardwareQp& qp = *turn.qp;
  const FetchedWqe* wqe = turn.role == Role::requester ? qp.send_queue.sending() : nullptr;
  const bool responds =
      turn.role == Role::responder && !qp.responses.empty() && qp.responses.front().nak == Syndrome::none;
  if (wqe == nullptr && !responds) return false;

  burst.qp = &qp;
  burst.epoch = qp.epoch;
  burst.transfer.clear();
  burst.transfer.mtu = qp.mtu();
  const Time cost = responds ? describe_response(qp.responses.front(), burst) : describe_request(*wqe, burst);

  // A shared engine may have started on a message while the one before it was still being looked up.
  const Time taken_up = shared_engines_.start_of(turn.available());
  const Time begin = std::max(sim_now(), taken_up);
  const Time head_start = shared_engines_.empty() ? Time{} : std::min(cost, begin - taken_up);
  burst.start = contexts_.use(qp.context.local_qpn, burst.packet.packets(), begin) + cost - head_start;
  burst.found = {Fault::none, burst.start, burst.start};
  if (burst.transfer.length != 0) {
    translate(burst, burst.start);
  } else if (wqe != nullptr && wqe->is_read() && params_.card.limits.on_demand_paging) {
    check_scatter(*wqe, burst);
  }
  shared_engines_.book(taken_up, head_start + burst.found.done - begin);
  return true;
}

/// The QP may have failed, or gone back to an earlier WQE, while the burst waited for its turn.
bool Sender::is_still_wanted(const Turn& turn, const Outbound& burst) const {
  HardwareQp& qp = *turn.qp;
  if (burst.epoch != qp.epoch) return false;
  if (turn.role == Role::responder) return true;
  const FetchedWqe* wqe = qp.send_queue.sending();
  return wqe != nullptr && wqe->sequence == burst.packet.sequence &&
         qp.send_queue.bytes_sent() == burst.packet.offset;
}

void Sender::translate(Outbound& burst, Time start) {
  burst.found = host_.translate(burst.transfer, start);
  if (burst.found.fault == Fault::absent_page) events_.post_page_fault(host_.faulted(), burst.found.done);
  // A shared engine hands the burst on only when it has all its pages.
  if (!shared_engines_.empty()) burst.found.first_page = burst.found.done;
}

/// A read is not sent until the pages that it will scatter into are there. If not, the host is asked for
/// them.
void Sender::check_scatter(const FetchedWqe& read, Outbound& burst) {
  scatter_check_.mtu = burst.qp->mtu();
  scatter_check_.select(read.segments, 0, read.length, burst.qp->context.pd, Need::local_write);
  const Translation found = host_.translate(scatter_check_, burst.start);
  burst.start = found.done;
  burst.found = {Fault::none, found.done, found.done};
  if (found.fault != Fault::absent_page) return;
  burst.found.fault = Fault::absent_page;
  events_.post_page_fault(host_.faulted(), found.done);
}

void Sender::send_request(Outbound& burst) {
  HardwareSq& queue = burst.qp->send_queue;
  const Fault fault = burst.found.fault;
  const Time start = std::max(burst.start, sim_now());
  const std::uint32_t length = burst.packet.length;
  const Time retry_delay = rnr_delay(burst.qp->context.rnr_timer);
  if (burst.transfer.length != 0) {
    send_payload(burst);
  } else if (fault == Fault::none) {
    send_without_dma(burst, start);
  }

  if (fault == Fault::protection) return queue.fail_current(Syndrome::local_protection, start);
  if (fault == Fault::absent_page) return queue.retry_current_at(start + retry_delay);
  queue.burst_sent(length, free_at_);
}

void Sender::send_response(Outbound& burst) {
  HardwareQp& qp = *burst.qp;
  const Packet& packet = burst.packet;
  const Fault fault = burst.found.fault;
  const Time start = std::max(burst.start, sim_now());
  if (packet.length != 0) {
    send_payload(burst);
  } else {
    send_without_dma(burst, start);
  }

  if (fault == Fault::protection) return qp.refuse(packet.sequence, Syndrome::remote_access);
  if (fault == Fault::absent_page) {
    qp.queued[static_cast<std::size_t>(Role::responder)] = true;
    return defer({&qp, Role::responder}, start + rnr_delay(qp.context.rnr_timer));
  }
  qp.responses.front().offset += packet.length;
  if (packet.is_last()) qp.responses.pop();
  if (!qp.responses.empty()) request(qp, Role::responder);
}

/// The burst, which is the current one, joins those in flight.
void Sender::send_payload(Outbound& burst) {
  if (burst.found.fault != Fault::none) return occupy_until(burst.found.done);
  for (; !in_flight_.empty() && in_flight_.front()->transfer.end <= sim_now(); in_flight_.pop())
    spare_.push_back(in_flight_.front());
  in_flight_.push(std::exchange(current_, take_spare()));
  Packet& packet = burst.packet;
  Transfer& transfer = burst.transfer;
  const Translation& found = burst.found;

  const DmaPort::Booking dma =
      dma_.book(transfer.burst(false, packet.offset), std::max(found.first_page, sim_now()));
  data_.resize(std::min(bytes_to_move(packet), transfer.length));
  if (dma.blocked) {
    std::fill(data_.begin(), data_.end(), std::byte{0xFF});  // As after a master abort.
  } else {
    host_.move(transfer, transfer.length, data_);
  }
  const Time later_misses = found.done - found.first_page;
  const Time fetched = std::max(dma.done + later_misses, found.last_lookup);
  transfer.begin = dma.started;
  probe_.span(track_, packet.kind == PacketKind::read_response ? "read response" : "gather", burst.start,
              fetched, IoId::none, packet.length);

  if (is_atomic(packet.atomic) && !dma.blocked) occupy_until(apply_atomic(burst, fetched));
  const Departure departure = launch(burst, {dma.first_packet, fetched});
  // Where the link is slower than the bus, it paces the DMA.
  transfer.end = std::max(fetched, departure.one_packet_left());
  last_burst_ends_ = std::max(last_burst_ends_, transfer.end);
  // The next burst is looked up while this one still has the bus, so only its misses leave a gap there.
  const Time bus_is_free = std::max(dma.released + later_misses - host_.hit_time(), found.last_lookup);
  // An engine of its own starts the next message once this one is fetched and at most a packet is left to
  // send.
  const bool ends_overlap = packet.is_last() && shared_engines_.empty();
  occupy_until(ends_overlap ? transfer.end : std::max(bus_is_free, buffer_has_room(departure)));

  const std::uint32_t quantum = params_.engines.send_quantum;
  if (!packet.is_last() && packet.offset % quantum + packet.length < quantum) within_quantum_ = burst.qp;
}

// The word is in the host's byte order. The engine takes nothing else in hand until it is written.
Time Sender::apply_atomic(Outbound& burst, Time read) {
  const AtomicSegment& operands = burst.qp->responses.front().operands;
  const std::uint64_t old =
      boost::endian::load_little_u64(reinterpret_cast<const unsigned char*>(data_.data()));
  const bool adds = burst.packet.atomic == WqeOpcode::fetch_add;
  if (!adds && old != operands.compare) return read;
  std::array<std::byte, AtomicSegment::operand_size> word{};
  boost::endian::store_little_u64(reinterpret_cast<unsigned char*>(word.data()),
                                  adds ? old + operands.swap_or_add : operands.swap_or_add);
  Transfer& transfer = burst.transfer;
  host_.write_back(transfer, word);
  return dma_.book(transfer.burst(true, 0), read).done;
}

[[gnu::always_inline]] inline Departure Sender::launch(Outbound& burst, Passage ready) {
  HardwareQp& qp = *burst.qp;
  Packet& packet = burst.packet;
  if (packet.is_request()) {
    const FetchedWqe& wqe = *qp.send_queue.sending();
    if (!wqe.inline_runs.empty()) wqe.insert_inline(packet.offset, bytes_to_move(packet), data_);
    if (is_atomic(packet.atomic)) {
      data_.resize(AtomicSegment::size);
      encode_into(data_, wqe.operands);
    }
    if (is_datagram(packet.transport)) {
      const std::optional<Packet> datagram = make_datagram(qp, wqe, data_);
      return datagram ? qp.port().send(*datagram, ready) : Departure{ready.tail};
    }
  }
  packet.data = data_;
  return qp.port().send(packet, ready);
}

void Sender::send_without_dma(Outbound& burst, Time ready) {
  data_.clear();
  const Departure departure = launch(burst, {ready, ready});
  occupy_until(
      std::max(ready, shared_engines_.empty() ? departure.one_packet_left() : buffer_has_room(departure)));
}

Time Sender::buffer_has_room(const Departure& departure) const {
  return departure.end - departure.packet_time * params_.engines.prefetch_packets;
}

}  // namespace hcasim

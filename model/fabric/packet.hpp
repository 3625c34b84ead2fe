#pragma once

#include <cstdint>
#include <systemc>

#include "base/units.hpp"
#include "firmware_cmds/abi/chip.hpp"
#include "firmware_cmds/abi/completions.hpp"
#include "firmware_cmds/abi/contexts.hpp"
#include "firmware_cmds/abi/wqe.hpp"

namespace hcasim {

enum class PacketKind : std::uint8_t {
  send,
  write,
  read_request,
  read_response,
  ack,
  nak,
  not_ready,
  // These two take no time on the wire, and stand for packets that the other end waits for in vain.
  silence,  ///< No answer will come, so the requester times out.
  cut,      ///< The responder stopped a read response at `offset`.
};

/// Even a message of no bytes takes one.
constexpr std::uint32_t packets_of(std::uint32_t length, std::uint32_t mtu) {
  return length <= mtu ? 1 : (length + mtu - 1) / mtu;
}

/// A burst of packets of one message, or one packet that answers it.
struct Packet {
  PacketKind kind = PacketKind::send;
  bool has_immediate = false;
  bool invalidate = false;  ///< `immediate` is a key to invalidate.
  bool solicited = false;
  Syndrome syndrome = Syndrome::none;  ///< Of a NAK.
  std::uint8_t rnr_timer = 0;
  Lid source_lid = Lid::none;
  Lid destination_lid = Lid::none;
  Qpn source{};
  Qpn destination{};
  /// The sequence number of its message's first packet, which has 24 bits on the wire.
  std::uint32_t sequence = 0;
  std::uint32_t message_length = 0;
  std::uint32_t offset = 0;
  std::uint32_t length = 0;
  std::uint32_t mtu = 0;
  std::uint32_t immediate = 0;
  Key rkey;
  VirtualAddress address;
  ConstBytes data;  ///< As many of its first bytes as are moved. Valid only during the call.
  Transport transport = Transport::rc;  ///< A special QP's packets are `ud`.
  /// Of a read request and its response, if it is an atomic. The request's `data` is then its AtomicSegment.
  WqeOpcode atomic = WqeOpcode::nop;
  std::uint8_t service_level = 0;
  bool has_global_header = false;  ///< Of a datagram, whose `data` and lengths then include it.
  std::uint16_t pkey = default_pkey;
  std::uint32_t qkey = 0;

  bool is_request() const { return kind <= PacketKind::read_request; }
  /// It queues for the wire; the other kinds slip in between two packets.
  bool is_burst() const { return kind <= PacketKind::read_response; }
  bool takes_wire_time() const { return kind != PacketKind::silence && kind != PacketKind::cut; }
  std::uint32_t packets() const { return packets_of(length, mtu); }
  bool is_last() const { return offset + length == message_length; }
  bool expects_answer() const { return is_request() && transport == Transport::rc; }
  bool is_subnet_management() const {
    return transport == Transport::ud && destination == subnet_management_qp;
  }
  /// One with a directed route names neither of its ends.
  bool is_loopback() const {
    return source_lid == destination_lid && !(is_subnet_management() && source_lid == Lid::permissive);
  }
  /// What its sender gets if nobody answers it.
  Packet unanswered() const {
    return {.kind = PacketKind::silence,
            .source_lid = destination_lid,
            .destination_lid = source_lid,
            .source = destination,
            .destination = source,
            .sequence = sequence};
  }
};

/// When the first and the last packet of a burst are at some point of their way.
struct Passage {
  Time head;
  Time tail;
};

/// What the sender of a burst learns.
struct Departure {
  Time end;          ///< When its last byte has left.
  Time packet_time;  ///< Of a full packet.

  Time one_packet_left() const { return end - packet_time; }
};

/// InfiniBand's encoding of how long to wait after "receiver not ready": 10, 20, 30, 40, 60, 80, 120 us and
/// so on. 0 is the longest.
constexpr Time rnr_delay(std::uint8_t code) {
  if (code == 1) return Time::from_us(10);
  const unsigned step = code == 0 ? 32 : code;
  return Time::from_us((step % 2 == 0 ? 10LL : 15LL) << (step / 2));
}

/// One hop of the fabric.
class PacketInterface : public virtual sc_core::sc_interface {
 public:
  /// Takes a burst that is ready at those times, which may be still to come. It books time, and never waits.
  virtual Departure carry(const Packet& packet, Passage ready) = 0;
  /// Flow control: the caller will not have emptied its buffer before then, so what comes to it must wait.
  virtual void withhold_credits(Time /*emptied*/) {}
  /// The port at the caller's end has started or stopped. A link is up while both of its ends have started.
  virtual void set_carrier(bool /*present*/) {}
};

}  // namespace hcasim

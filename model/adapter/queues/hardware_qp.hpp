#pragma once

#include "firmware_cmds/abi/contexts.hpp"
#include "model/adapter/queues/hardware_rq.hpp"
#include "model/adapter/queues/hardware_sq.hpp"
#include "model/adapter/translation/host_access.hpp"

namespace hcasim {

/// What a QP has to send as responder: an RDMA read's data, or a NAK that must not overtake such data.
struct Response {
  std::uint32_t sequence = 0;
  DataSegment source;
  std::uint32_t offset = 0;
  Syndrome nak = Syndrome::none;
  Time available;  ///< When an engine could start on it.
  WqeOpcode atomic = WqeOpcode::nop;
  AtomicSegment operands;
};

/// A queue pair.
class HardwareQp {
 public:
  HardwareQp(const QpServices& services, Qpn qpn);

  RingRegion ring() const { return {context.ring_lkey, context.pd}; }
  std::uint32_t mtu() const { return 128U << context.mtu_code; }
  Port& port() const { return *port_; }
  bool is_reliable() const { return context.kind() == Transport::rc; }
  bool can_receive() const { return context.state >= QpState::rtr && context.state != QpState::error; }
  bool awaits_answers() const { return context.state == QpState::rts || context.state == QpState::draining; }
  std::uint32_t max_requester_reads() const { return 1U << context.log_requester_reads; }
  std::uint32_t max_responder_reads() const { return 1U << context.log_responder_reads; }
  bool is_from_peer(const Packet& packet) const;
  /// A packet to the peer.
  Packet packet(PacketKind kind, std::uint32_t sequence) const {
    return {.kind = kind,
            .source_lid = port_->lid(),
            .destination_lid = peer_lid(),
            .source = context.local_qpn,
            .destination = context.remote_qpn,
            .sequence = sequence,
            .mtu = mtu(),
            .transport = context.kind(),
            .service_level = context.route.service_level,
            .pkey = port_->managed().pkeys[context.pkey_index % (1U << ManagedPort::log_pkeys)]};
  }

  /// With the sequence numbers that it has reached.
  QpContext present_context() const;
  void set_context(const QpContext& next);
  /// Raises an event about this QP.
  void tell_host(EventType event) {
    events_.post({.type = event, .queue = raw(context.local_qpn)}, sim_now());
  }
  /// Stops both queues and flushes them.
  void enter_error();
  /// Tells the peer that its request failed, tells the host, and enters the error state.
  void refuse(std::uint32_t sequence, Syndrome syndrome);

  QpContext context;
  HardwareSq send_queue;
  HardwareRq receive_queue;
  /// Goes up when the QP stops, so that work in flight can tell that it is no longer wanted.
  std::uint32_t epoch = 0;

  // As responder.
  enum class Intake : std::uint8_t { open, awaiting_retry, closed };
  Intake intake = Intake::open;
  std::uint32_t expected_sequence = 0;
  std::uint32_t expected_offset = 0;
  bool established = false;
  Fifo<Response> responses;
  /// Which of its two roles wait for the send engine.
  std::array<bool, 2> queued{};

 private:
  Lid peer_lid() const { return context.loopback ? port_->lid() : context.remote_lid; }
  void stop_responding();

  PostedWrites& posted_;
  EventUnit& events_;
  Ports& ports_;
  Port* port_;
};

}  // namespace hcasim

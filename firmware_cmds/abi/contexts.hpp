#pragma once

#include <cstdint>

#include "firmware_cmds/abi/addresses.hpp"
#include "firmware_cmds/abi/chip.hpp"
#include "firmware_cmds/abi/layout.hpp"

// The contexts that SW2HW_EQ, SW2HW_CQ, SW2HW_SRQ and the QP transitions take. Each ring is a region that
// starts at 0.

namespace hcasim {

struct EqContext {
  static constexpr std::size_t size = 64;

  bool armed = false;
  VirtualAddress start;
  std::uint8_t log_size = 0;
  std::uint32_t uar = 0;
  Pd pd{};
  Key lkey;

  static void layout(auto& io, auto& eq, ChipTraits chip) {
    io.constant(0x00, 1U << 24 | 1U << 18 | (chip.has_records() ? 1U << 11 : 0));
    io.bit(0x00, 8, eq.armed);
    io.quad(0x04, eq.start);
    io.bits(0x0C, 28, 24, eq.log_size);
    if (!chip.has_records()) io.bits(0x0C, 23, 0, eq.uar);
    io.bits(chip.has_records() ? 0x18 : 0x10, 23, 0, eq.pd);
    io.word(0x1C, eq.lkey);
  }
};

struct CqContext {
  static constexpr std::size_t size = 64;

  VirtualAddress start;
  std::uint8_t log_size = 0;
  std::uint32_t uar = 0;
  Eqn error_eq{};
  Eqn completion_eq{};
  Pd pd{};
  Key lkey;
  Cqn cqn{};
  std::uint32_t consumer_record = 0;  ///< Mem-free doorbell records.
  std::uint32_t arm_record = 0;

  static void layout(auto& io, auto& cq) {
    io.constant(0x00, 1U << 18);
    io.quad(0x04, cq.start);
    io.bits(0x0C, 28, 24, cq.log_size);
    io.bits(0x0C, 23, 0, cq.uar);
    io.word(0x10, cq.error_eq);
    io.word(0x14, cq.completion_eq);
    io.bits(0x18, 23, 0, cq.pd);
    io.word(0x1C, cq.lkey);
    io.bits(0x30, 23, 0, cq.cqn);
    io.word(0x34, cq.consumer_record);
    io.word(0x38, cq.arm_record);
  }
};

/// A shared receive queue. Its WQEs complete in any order, so each names the next that will be posted.
struct SrqContext {
  static constexpr std::size_t size = 64;

  Pd pd{};
  Key lkey;
  std::uint32_t uar = 0;
  std::uint8_t units = 0;  ///< The size of every WQE, on a chip that has no doorbell records.
  // With doorbell records. The stride is given as its logarithm less 4.
  std::uint8_t log_size = 0;
  std::uint8_t stride_code = 0;
  std::uint32_t record = 0;
  // What QUERY_SRQ tells: the limit, if it is armed, and how many WQEs the card knows to be posted.
  std::uint16_t limit = 0;
  std::uint16_t posted = 0;

  static void layout(auto& io, auto& srq, ChipTraits chip) {
    if (chip.has_records()) {
      io.bits(0x00, 27, 24, srq.log_size);
      io.word(0x04, srq.lkey);
      io.word(0x08, srq.record);
      io.bits(0x0C, 31, 29, srq.stride_code);
      io.bits(0x0C, 23, 0, srq.uar);
      io.bits(0x18, 23, 0, srq.pd);
    } else {
      io.bits(0x04, 5, 0, srq.units);
      io.bits(0x08, 23, 0, srq.pd);
      io.word(0x0C, srq.lkey);
      io.bits(0x10, 23, 0, srq.uar);
    }
    const std::size_t counts = chip.has_records() ? 0x1C : 0x14;
    io.bits(counts, 31, 16, srq.limit);
    io.bits(counts, 15, 0, srq.posted);
  }
};

enum class QpState : std::uint8_t {
  reset = 0,
  init = 1,
  rtr = 2,
  rts = 3,
  send_error = 4,  ///< A send of an unreliable QP has failed. It still receives.
  drained = 5,     ///< SQD: no send starts.
  error = 6,
  draining = 7,
};

/// `raw` is that of the special QPs, whose sends hold whole packets.
enum class Transport : std::uint8_t { rc = 0, uc = 1, ud = 3, raw = 7 };

constexpr bool is_datagram(Transport transport) { return transport >= Transport::ud; }

/// A QP transition's mailbox holds a mask of optional fields, then the context. A transition takes the fields
/// that it requires, and those that the mask names.
inline constexpr std::size_t qp_context_offset = 8;
inline constexpr std::uint32_t qp_optional_rights = 0x7 << 1;
inline constexpr std::uint32_t qp_optional_rnr_timer = 1U << 6;
inline constexpr std::uint32_t qp_optional_remote_read = 1U << 1;
inline constexpr std::uint32_t qp_optional_remote_atomic = 1U << 2;
inline constexpr std::uint32_t qp_optional_remote_write = 1U << 3;
inline constexpr std::uint32_t qp_optional_pkey = 1U << 4;
inline constexpr std::uint32_t qp_optional_qkey = 1U << 5;
inline constexpr std::uint32_t qp_optional_path = 1U << 7;
inline constexpr std::uint32_t qp_optional_requester_reads = 1U << 8;
inline constexpr std::uint32_t qp_optional_responder_reads = 1U << 9;
inline constexpr std::uint32_t qp_optional_port = 1U << 11;
inline constexpr std::uint32_t qp_optional_retries = 1U << 12;
inline constexpr std::uint32_t qp_optional_ack_timeout = 1U << 14;
inline constexpr std::uint32_t qp_optional_rnr_retries = 1U << 15;
/// In the input modifier of RTS2SQD: raise an event when the queue has drained.
inline constexpr std::uint32_t announce_drained_bit = 1U << 31;
inline constexpr std::uint32_t psn_mask = 0xFFFFFF;
inline constexpr std::uint8_t rnr_retry_forever = 7;

struct QpContext {
  static constexpr std::size_t size = 256;

  QpState state = QpState::reset;
  std::uint8_t transport = 0;  ///< A Transport.
  // RST2INIT takes these.
  std::uint32_t uar = 0;
  Qpn local_qpn{};
  Pd pd{};
  Key ring_lkey;
  Cqn send_cq{};
  Cqn receive_cq{};
  bool signal_every_send = false;
  bool allow_remote_read = false;
  bool allow_remote_write = false;
  bool allow_remote_atomic = false;
  // And on mem-free chips these. Strides are given as their logarithm less 4.
  std::uint8_t log_receive_depth = 0;
  std::uint8_t receive_stride_code = 0;
  std::uint8_t log_send_depth = 0;
  std::uint8_t send_stride_code = 0;
  std::uint32_t send_ring_offset = 0;
  std::uint32_t send_record = 0;
  std::uint32_t receive_record = 0;
  // INIT2RTR takes these.
  std::uint8_t mtu_code = 0;  ///< 1 is 256 bytes, up to 4 for 2048.
  Qpn remote_qpn{};
  bool loopback = false;  ///< This model's short way to give the port's own LID as `remote_lid`.
  std::uint8_t log_responder_reads = 0;
  std::uint8_t rnr_timer = 0;  ///< InfiniBand's code: 1 is 10 us, 12 is 640 us.
  // RTR2RTS takes these.
  std::uint8_t log_requester_reads = 0;
  std::uint8_t rnr_retries = 0;
  std::uint8_t retries = 0;
  std::uint8_t ack_timeout = 0;  ///< 4.096 us times two to this power; 0 never times out.
  /// INIT2RTR takes this.
  Lid remote_lid = Lid::none;
  // RST2INIT takes these.
  bool uses_srq = false;
  Srqn srq{};
  std::uint8_t port = 0;  ///< 0 stands for the first.
  std::uint8_t pkey_index = 0;
  std::uint32_t qkey = 0;
  // INIT2RTR takes these.
  Route route;
  std::uint32_t receive_psn = 0;
  /// RTR2RTS takes this.
  std::uint32_t send_psn = 0;

  Transport kind() const { return static_cast<Transport>(transport); }

  static void layout(auto& io, auto& qp) {
    io.bits(0x00, 31, 28, qp.state);
    io.bits(0x00, 18, 16, qp.transport);
    io.constant(0x00, 0x3 << 11);  // There is no alternate path, so it counts as migrated.
    io.byte(0x08, 7, 5, qp.mtu_code);
    io.byte(0x09, 7, 3, qp.log_receive_depth);
    io.byte(0x09, 2, 0, qp.receive_stride_code);
    io.byte(0x0A, 7, 3, qp.log_send_depth);
    io.byte(0x0A, 2, 0, qp.send_stride_code);
    io.bits(0x0C, 23, 0, qp.uar);
    io.bits(0x10, 23, 0, qp.local_qpn);
    io.bits(0x14, 23, 0, qp.remote_qpn);
    io.bit(0x20, 31, qp.loopback);
    io.bits(0x20, 25, 24, qp.port);
    io.bits(0x20, 6, 0, qp.pkey_index);
    Route::layout(io, qp.route, 0x20);
    io.byte(0x24, 7, 5, qp.rnr_retries);
    io.bits(0x24, 15, 0, qp.remote_lid);
    io.byte(0x28, 7, 3, qp.ack_timeout);
    io.bits(0x64, 23, 0, qp.pd);
    io.word(0x6C, qp.ring_lkey);
    io.bits(0x70, 23, 21, qp.log_requester_reads);
    io.bits(0x70, 18, 16, qp.retries);
    io.constant(0x70, 0x7 << 13);
    io.bit(0x70, 3, qp.signal_every_send);
    io.bits(0x78, 23, 0, qp.send_psn);
    io.bits(0x7C, 23, 0, qp.send_cq);
    io.word(0x80, qp.send_ring_offset);
    io.word(0x84, qp.send_record);
    io.bits(0x90, 23, 21, qp.log_responder_reads);
    io.bit(0x90, 15, qp.allow_remote_read);
    io.bit(0x90, 14, qp.allow_remote_write);
    io.bit(0x90, 13, qp.allow_remote_atomic);
    io.constant(0x90, 1U << 3);
    io.bits(0x94, 28, 24, qp.rnr_timer);
    io.bits(0x94, 23, 0, qp.receive_psn);
    io.bits(0x9C, 23, 0, qp.receive_cq);
    io.word(0xA4, qp.receive_record);
    io.word(0xA8, qp.qkey);
    io.bit(0xAC, 24, qp.uses_srq);
    io.bits(0xAC, 23, 0, qp.srq);
  }
};

}  // namespace hcasim

#pragma once

#include <cstdint>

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
  }
};

enum class QpState : std::uint8_t { reset = 0, init = 1, rtr = 2, rts = 3, error = 6 };

/// A QP transition's mailbox holds a mask of optional fields, then the context. The model takes the fields
/// that each transition requires, and the responder's rights and RNR timer where the mask names them.
inline constexpr std::size_t qp_context_offset = 8;
inline constexpr std::uint32_t qp_optional_rights = 0x7 << 1;
inline constexpr std::uint32_t qp_optional_rnr_timer = 1U << 6;
inline constexpr std::uint8_t rnr_retry_forever = 7;

struct QpContext {
  static constexpr std::size_t size = 256;

  QpState state = QpState::reset;
  std::uint8_t transport = 0;  ///< Only RC, 0, is modelled.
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

  static void layout(auto& io, auto& qp) {
    io.bits(0x00, 31, 28, qp.state);
    io.bits(0x00, 18, 16, qp.transport);
    io.byte(0x08, 7, 5, qp.mtu_code);
    io.byte(0x09, 7, 3, qp.log_receive_depth);
    io.byte(0x09, 2, 0, qp.receive_stride_code);
    io.byte(0x0A, 7, 3, qp.log_send_depth);
    io.byte(0x0A, 2, 0, qp.send_stride_code);
    io.bits(0x0C, 23, 0, qp.uar);
    io.bits(0x10, 23, 0, qp.local_qpn);
    io.bits(0x14, 23, 0, qp.remote_qpn);
    io.bit(0x20, 31, qp.loopback);
    io.byte(0x24, 7, 5, qp.rnr_retries);
    io.bits(0x24, 15, 0, qp.remote_lid);
    io.byte(0x28, 7, 3, qp.ack_timeout);
    io.bits(0x64, 23, 0, qp.pd);
    io.word(0x6C, qp.ring_lkey);
    io.bits(0x70, 23, 21, qp.log_requester_reads);
    io.bits(0x70, 18, 16, qp.retries);
    io.constant(0x70, 0x7 << 13);
    io.bit(0x70, 3, qp.signal_every_send);
    io.bits(0x7C, 23, 0, qp.send_cq);
    io.word(0x80, qp.send_ring_offset);
    io.word(0x84, qp.send_record);
    io.bits(0x90, 23, 21, qp.log_responder_reads);
    io.bit(0x90, 15, qp.allow_remote_read);
    io.bit(0x90, 14, qp.allow_remote_write);
    io.bit(0x90, 13, qp.allow_remote_atomic);
    io.constant(0x90, 1U << 3);
    io.bits(0x94, 28, 24, qp.rnr_timer);
    io.bits(0x9C, 23, 0, qp.receive_cq);
    io.word(0xA4, qp.receive_record);
    io.bit(0xAC, 24, qp.uses_srq);
    io.bits(0xAC, 23, 0, qp.srq);
  }
};

}  // namespace hcasim

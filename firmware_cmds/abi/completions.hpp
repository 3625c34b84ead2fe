#pragma once

#include <cstdint>

#include "firmware_cmds/abi/chip.hpp"
#include "firmware_cmds/abi/layout.hpp"
#include "firmware_cmds/abi/opcodes.hpp"

namespace hcasim {

/// In a CQE or EQE, this bit of the last byte says that the slot is the hardware's. Writing an entry clears
/// it, and software sets it again.
inline constexpr std::size_t owner_offset = 0x1F;
inline constexpr std::byte owned_by_hardware{0x80};

enum class Syndrome : std::uint8_t {
  none = 0x00,
  local_length = 0x01,
  local_qp_operation = 0x02,
  local_protection = 0x04,
  flushed = 0x05,
  window_bind = 0x06,
  bad_response = 0x10,
  local_access = 0x11,
  remote_invalid_request = 0x12,
  remote_access = 0x13,
  remote_operation = 0x14,
  retries_exhausted = 0x15,
  rnr_retries_exhausted = 0x16,
};

/// What a receive completion gives as its opcode: that of the message's last packet.
enum class ReceiveOpcode : std::uint8_t {
  send_last = 0x02,
  send_last_immediate = 0x03,
  send_only = 0x04,
  send_only_immediate = 0x05,
  write_last_immediate = 0x09,
  write_only_immediate = 0x0B,
  send_last_invalidate = 0x16,
  send_only_invalidate = 0x17,
};

struct Cqe {
  static constexpr std::size_t size = 32;
  static constexpr std::uint8_t send_error = 0xFF;
  static constexpr std::uint8_t receive_error = 0xFE;

  Qpn qpn{};
  /// Or the key that was invalidated; in an error, the syndrome is its top byte.
  std::uint32_t immediate = 0;
  std::uint32_t byte_count = 0;
  std::uint32_t wqe_address = 0;
  std::uint8_t opcode = 0;  ///< A WqeOpcode, a ReceiveOpcode, or one of the two errors.
  bool is_send = false;
  // Of a receive. One that has no immediate has the index of its P_Key in the top half of that field.
  Qpn source{};
  Lid source_lid = Lid::none;
  std::uint8_t service_level = 0;
  bool has_global_header = false;

  bool failed() const { return opcode >= receive_error; }
  Syndrome syndrome() const { return failed() ? static_cast<Syndrome>(immediate >> 24) : Syndrome::none; }
  static Cqe error(Qpn qpn, std::uint32_t wqe_address, bool is_send, Syndrome syndrome) {
    return {qpn, raw(syndrome) << 24, 0, wqe_address, is_send ? send_error : receive_error, is_send};
  }

  static void layout(auto& io, auto& cqe) {
    io.bits(0x00, 23, 0, cqe.qpn);
    io.bits(0x08, 23, 0, cqe.source);
    io.bits(0x0C, 31, 28, cqe.service_level);
    io.bit(0x0C, 23, cqe.has_global_header);
    io.bits(0x0C, 15, 0, cqe.source_lid);
    io.word(0x10, cqe.immediate);
    io.word(0x14, cqe.byte_count);
    io.aligned(0x18, 6, cqe.wqe_address);
    io.byte(0x1C, cqe.opcode);
    io.byte(0x1D, 7, 7, cqe.is_send);
  }
};

enum class EventType : std::uint8_t {
  completion = 0x00,
  established = 0x02,  ///< A QP in RTR has had its first packet.
  send_queue_drained = 0x03,
  cq_error = 0x04,
  qp_fatal = 0x05,
  port_change = 0x09,
  command = 0x0A,
  page_fault = 0x0B,
  invalid_request = 0x10,
  access_violation = 0x11,
  last_wqe = 0x13,  ///< A QP that has failed will take no more from its SRQ.
  srq_limit = 0x14,
};

inline constexpr std::uint64_t asynchronous_event_mask = 0x1F43FE;
constexpr std::uint64_t event_mask(EventType type) { return std::uint64_t{1} << raw(type); }

enum class PortChange : std::uint8_t { down = 1, active = 4 };

struct Eqe {
  static constexpr std::size_t size = 32;

  EventType type = EventType::completion;
  std::uint32_t queue = 0;  ///< The CQ, QP or SRQ that the event is about.
  bool overrun = false;     ///< Of a CQ error.
  /// Of a command.
  std::uint16_t token = 0;
  Status status = Status::ok;
  std::uint64_t out_param = 0;
  /// Of a page fault: the rest of the access, from the first absent page. The length is this model's
  /// addition.
  VirtualAddress fault_address;
  Key fault_key;
  std::uint32_t fault_length = 0;
  /// Of a port change.
  std::uint8_t port = 0;
  PortChange change = PortChange::down;

  static void layout(auto& io, auto& eqe) {
    io.byte(0x01, eqe.type);
    if (eqe.type == EventType::command) {
      io.bits(0x04, 15, 0, eqe.token);
      io.byte(0x0F, eqe.status);
      io.quad(0x10, eqe.out_param);
    } else if (eqe.type == EventType::page_fault) {
      io.quad(0x04, eqe.fault_address);
      io.word(0x0C, eqe.fault_key);
      io.word(0x10, eqe.fault_length);
    } else if (eqe.type == EventType::port_change) {
      io.byte(0x03, eqe.change);
      io.bits(0x0C, 29, 28, eqe.port);
    } else {
      io.bits(0x04, 23, 0, eqe.queue);
      io.byte(0x0F, 0, 0, eqe.overrun);
    }
  }
};

}  // namespace hcasim

#pragma once

#include <cstdint>

#include "firmware_cmds/abi/chip.hpp"
#include "firmware_cmds/abi/wqe.hpp"

// A doorbell is one 64-bit write, at its `offset` in a UAR page of BAR 2.

namespace hcasim {

struct SendDoorbell {
  static constexpr std::size_t size = 8;
  static constexpr std::uint64_t offset = 0x10;
  static constexpr std::uint32_t max_count = 255;

  Qpn qpn{};
  /// The first WQE of the batch.
  WqeOpcode opcode = WqeOpcode::nop;
  bool fence = false;
  std::uint8_t units = 0;
  std::uint32_t address = 0;        ///< Tavor.
  std::uint8_t count = 0;           ///< Mem-free.
  std::uint16_t posted_before = 0;  ///< Mem-free.

  static void layout(auto& io, auto& bell, ChipTraits chip) {
    if (chip.has_records()) {
      io.bits(0, 31, 24, bell.count);
      io.bits(0, 23, 8, bell.posted_before);
    } else {
      io.aligned(0, 6, bell.address);
    }
    io.bit(0, 5, bell.fence);
    io.bits(0, 4, 0, bell.opcode);
    io.bits(4, 31, 8, bell.qpn);
    io.bits(4, 5, 0, bell.units);
  }
};

/// Later cards: one write here holds a send doorbell and, after it, the only WQE of its batch.
inline constexpr std::uint64_t doorbell_with_wqe_offset = 0x800;

/// Tavor only: mem-free chips read a doorbell record. For an SRQ, `qpn` is its number, which lies among the
/// reserved QP numbers.
struct ReceiveDoorbell {
  static constexpr std::size_t size = 8;
  static constexpr std::uint64_t offset = 0x18;
  static constexpr std::uint32_t max_count = 256;

  Qpn qpn{};
  std::uint32_t address = 0;
  std::uint8_t units = 0;
  std::uint8_t count = 0;  ///< 0 means `max_count`.

  static void layout(auto& io, auto& bell) {
    io.aligned(0, 6, bell.address);
    io.bits(0, 5, 0, bell.units);
    io.bits(4, 31, 8, bell.qpn);
    io.bits(4, 7, 0, bell.count);
  }
};

struct TavorCqDoorbell {
  static constexpr std::size_t size = 8;
  static constexpr std::uint64_t offset = 0x20;
  enum class Action : std::uint8_t { consume = 1, arm = 2, arm_solicited = 3, set_index = 4 };

  Action action{};
  Cqn cqn{};
  std::uint32_t argument = 0;  ///< To consume, the count less one; to arm, all ones.

  static void layout(auto& io, auto& bell) {
    io.bits(0, 31, 24, bell.action);
    io.bits(0, 23, 0, bell.cqn);
    io.word(4, bell.argument);
  }
};

struct MemfreeCqDoorbell {
  static constexpr std::size_t size = 8;
  static constexpr std::uint64_t offset = 0x20;
  enum class Action : std::uint8_t { arm_solicited = 1, arm = 2 };

  Action action{};
  Cqn cqn{};
  std::uint8_t sequence = 0;
  std::uint32_t consumer_index = 0;

  static void layout(auto& io, auto& bell) {
    io.bits(0, 29, 28, bell.sequence);
    io.bits(0, 26, 24, bell.action);
    io.bits(0, 23, 0, bell.cqn);
    io.word(4, bell.consumer_index);
  }
};

/// Tavor only: mem-free chips have EQ registers in BAR 0, at the addresses that QUERY_FW gives.
struct EqDoorbell {
  static constexpr std::size_t size = 8;
  static constexpr std::uint64_t offset = 0x28;
  enum class Action : std::uint8_t { consume = 1, arm = 2, disarm_cq = 3, set_index = 4, always_armed = 5 };

  Action action{};
  Eqn eqn{};
  std::uint32_t argument = 0;  ///< The consumer index, modulo the ring's size, or a CQ number.

  static void layout(auto& io, auto& bell) {
    io.bits(0, 31, 24, bell.action);
    io.bits(0, 5, 0, bell.eqn);
    io.word(4, bell.argument);
  }
};

/// Mem-free doorbell records lie in ICM, in the context of their UAR. The first word of each is its counter:
/// WQEs posted (16 bits), or CQEs consumed.
inline constexpr std::uint64_t doorbell_record_size = 8;

}  // namespace hcasim

#pragma once

#include <cstdint>

#include "firmware_cmds/abi/chip.hpp"
#include "firmware_cmds/abi/layout.hpp"
#include "firmware_cmds/abi/opcodes.hpp"

namespace hcasim {

/// BAR 0, 2 and 4.
enum class Bar : std::uint8_t { control, uar, ddr };

inline constexpr std::uint64_t control_bar_size = 0x10'0000;
inline constexpr std::uint64_t uar_bar_size = 0x80'0000;

/// Offsets in BAR 0.
namespace reg {

inline constexpr std::uint64_t hcr = 0x80680;
inline constexpr std::uint64_t hcr_out_param = hcr + 0x0C;
inline constexpr std::uint64_t hcr_control = hcr + 0x18;
/// Tavor: bit n says that EQ n has fired; writing the bit to `event_cause_clear` clears it.
inline constexpr std::uint64_t event_cause = 0x80704;
inline constexpr std::uint64_t event_cause_clear = 0x8070C;
inline constexpr std::uint64_t reset = 0xF0010;
/// Eight bytes; any write to them lowers the interrupt line.
inline constexpr std::uint64_t interrupt_clear = 0xF00D8;

}  // namespace reg

/// The host command register. Software writes it a word at a time, the last word last.
struct Hcr {
  static constexpr std::size_t size = 28;

  std::uint64_t in_param = 0;
  std::uint32_t in_modifier = 0;
  std::uint64_t out_param = 0;
  std::uint16_t token = 0;
  Status status = Status::ok;
  bool go = false;
  bool event = false;
  std::uint8_t op_modifier = 0;
  Opcode opcode{};

  static void layout(auto& io, auto& hcr) {
    io.quad(0x00, hcr.in_param);
    io.word(0x08, hcr.in_modifier);
    io.quad(0x0C, hcr.out_param);
    io.bits(0x14, 31, 16, hcr.token);
    io.bits(0x18, 31, 24, hcr.status);
    io.bit(0x18, 23, hcr.go);
    io.bit(0x18, 22, hcr.event);
    io.bits(0x18, 15, 12, hcr.op_modifier);
    io.bits(0x18, 11, 0, hcr.opcode);
  }
};

inline constexpr std::uint32_t hcr_go_bit = 1U << 23;
inline constexpr std::uint16_t polled_token = 0xFFFF;

}  // namespace hcasim

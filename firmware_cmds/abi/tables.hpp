#pragma once

#include <cstdint>

#include "firmware_cmds/abi/chip.hpp"
#include "firmware_cmds/abi/layout.hpp"

namespace hcasim {

/// The top four bits of an MPT entry. Every value but these two means that hardware owns it.
enum class MptStatus : std::uint8_t { hardware = 0x0, free = 0x3, software = 0xF };

/// An entry of the memory protection table: a region or a window.
struct Mpt {
  static constexpr std::size_t size = 64;
  /// Offsets of the fields that an FMR map writes one by one.
  static constexpr std::size_t key_offset = 0x08;
  static constexpr std::size_t start_offset = 0x10;
  static constexpr std::size_t length_offset = 0x18;
  static constexpr std::size_t lkey_offset = 0x20;
  /// And of the field that a bind changes in its region.
  static constexpr std::size_t window_count_offset = 0x24;

  MptStatus status = MptStatus::hardware;
  bool memory_io = false;
  bool bind_enable = false;
  bool remote_atomic = false;
  bool remote_write = false;
  bool remote_read = false;
  bool local_write = false;
  bool local_read = false;
  bool physical = false;
  bool region = false;         ///< Clear in a window.
  std::uint8_t page_code = 0;  ///< The page shift, less 12.
  /// Verbs 1.2, which needs `adapter.fast_register`.
  bool may_invalidate = false;
  bool may_fast_register = false;
  bool may_grant_remote = false;
  /// An absent MTT entry raises a page fault and is retried. No real card has this bit; it needs
  /// `adapter.odp`.
  bool on_demand = false;
  HardwareKey key;
  Pd pd{};
  VirtualAddress start;
  std::uint64_t length = 0;
  HardwareKey lkey;  ///< In a bound window, the key of its region.
  std::uint32_t window_count = 0;
  std::uint32_t window_limit = 0;
  CardAddress mtt_address;
  std::uint32_t mtt_count = 0;  ///< MTT entries that fast-register may fill; 0 is unchecked.

  unsigned shift() const { return page_shift + page_code; }
  bool covers(VirtualAddress address, std::uint64_t bytes) const {
    return address >= start && address - start <= length && bytes <= length - (address - start);
  }

  static void layout(auto& io, auto& mpt) {
    io.bits(0x00, 31, 28, mpt.status);
    io.bit(0x00, 17, mpt.memory_io);
    io.bit(0x00, 15, mpt.bind_enable);
    io.bit(0x00, 14, mpt.remote_atomic);
    io.bit(0x00, 13, mpt.remote_write);
    io.bit(0x00, 12, mpt.remote_read);
    io.bit(0x00, 11, mpt.local_write);
    io.bit(0x00, 10, mpt.local_read);
    io.bit(0x00, 9, mpt.physical);
    io.bit(0x00, 8, mpt.region);
    io.bits(0x04, 4, 0, mpt.page_code);
    io.word(key_offset, mpt.key);
    io.bit(0x0C, 31, mpt.on_demand);
    io.bit(0x0C, 28, mpt.may_grant_remote);
    io.bit(0x0C, 27, mpt.may_fast_register);
    io.bit(0x0C, 25, mpt.may_invalidate);
    io.bits(0x0C, 23, 0, mpt.pd);
    io.quad(start_offset, mpt.start);
    io.quad(length_offset, mpt.length);
    io.word(lkey_offset, mpt.lkey);
    io.word(window_count_offset, mpt.window_count);
    io.word(0x28, mpt.window_limit);
    io.quad(0x2C, mpt.mtt_address);
    io.word(0x34, mpt.mtt_count);
  }
};

/// Hardware-owned and not free: a key that can be used.
inline bool is_valid(const Mpt& entry) {
  return entry.status != MptStatus::software && entry.status != MptStatus::free;
}

inline constexpr unsigned max_page_code = 19;
/// The first byte of an entry, as an FMR map writes it.
inline constexpr std::byte mpt_software_owned{0xF0};
inline constexpr std::byte mpt_hardware_owned{0x00};

inline constexpr std::uint64_t mtt_entry_size = 8;
inline constexpr std::uint64_t mtt_segment_entries = 8;
inline constexpr std::uint64_t mtt_segment_size = mtt_segment_entries * mtt_entry_size;

/// An entry of the memory translation table.
struct MttEntry {
  std::uint64_t value = 0;

  static constexpr MttEntry present_at(BusAddress page) { return {page.value | 1}; }
  constexpr bool present() const { return (value & 1) != 0; }
  constexpr BusAddress page() const { return BusAddress{value}.page_start(); }
};

}  // namespace hcasim

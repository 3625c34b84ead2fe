#pragma once

#include <cstdint>

#include "firmware_cmds/abi/addresses.hpp"
#include "firmware_cmds/abi/layout.hpp"

namespace hcasim {

/// WQE sizes count units of this many bytes.
inline constexpr std::size_t wqe_unit = 16;
inline constexpr std::size_t max_wqe_size = 63 * wqe_unit;
inline constexpr std::size_t min_wqe_stride = 64;
/// On mem-free chips a data segment with this key and no bytes ends a short scatter list.
inline constexpr Key end_of_list_key{0x100};

enum class WqeOpcode : std::uint8_t {
  nop = 0x00,
  send_invalidate = 0x01,  ///< Verbs 1.2; the key travels as the immediate.
  rdma_write = 0x08,
  rdma_write_immediate = 0x09,
  send = 0x0A,
  send_immediate = 0x0B,
  rdma_read = 0x10,
  compare_swap = 0x11,
  fetch_add = 0x12,
  bind = 0x18,
  fast_register = 0x19,     ///< Verbs 1.2.
  local_invalidate = 0x1B,  ///< Verbs 1.2.
};

constexpr bool is_atomic(WqeOpcode opcode) {
  return opcode == WqeOpcode::compare_swap || opcode == WqeOpcode::fetch_add;
}

/// The first half of a WQE's next segment: it describes the WQE that follows, and is written when that is
/// posted.
struct WqeLink {
  static constexpr std::size_t size = 8;

  std::uint32_t address = 0;  ///< Offset in the QP's ring region.
  WqeOpcode opcode = WqeOpcode::nop;
  bool has_doorbell = false;
  bool fence = false;
  std::uint8_t units = 0;  ///< 0 ends the chain.

  static void layout(auto& io, auto& link) {
    io.aligned(0x00, 6, link.address);
    io.bits(0x00, 4, 0, link.opcode);
    io.bit(0x04, 7, link.has_doorbell);
    io.bit(0x04, 6, link.fence);
    io.bits(0x04, 5, 0, link.units);
  }
};

/// The second half, at offset 8: it describes this WQE. In a receive it is all zero.
struct WqeControl {
  static constexpr std::size_t size = 8;

  bool strong_order = false;  ///< Verbs 1.2: start only when every earlier WQE has executed.
  bool signalled = false;
  bool solicited = false;
  std::uint32_t immediate = 0;
  bool invalidates_sink = false;  ///< iWARP: an RDMA read ends its own local key.

  static void layout(auto& io, auto& control) {
    io.bit(0x00, 7, control.strong_order);
    io.bit(0x00, 6, control.invalidates_sink);
    io.bit(0x00, 3, control.signalled);
    io.bit(0x00, 1, control.solicited);
    io.constant(0x00, 1);
    io.word(0x04, control.immediate);
  }
};

inline constexpr std::size_t next_segment_size = WqeLink::size + WqeControl::size;

struct RemoteSegment {
  static constexpr std::size_t size = 16;

  VirtualAddress address;
  Key rkey;

  static void layout(auto& io, auto& segment) {
    io.quad(0x00, segment.address);
    io.word(0x08, segment.rkey);
  }
};

/// Follows the remote segment of an atomic, which acts on an aligned word of `operand_size`.
struct AtomicSegment {
  static constexpr std::size_t size = 16;
  static constexpr std::uint32_t operand_size = 8;

  std::uint64_t swap_or_add = 0;
  std::uint64_t compare = 0;

  static void layout(auto& io, auto& segment) {
    io.quad(0x00, segment.swap_or_add);
    io.quad(0x08, segment.compare);
  }
};

/// Comes first in a UD send. With doorbell records it holds its address vector; without, it says where that
/// is.
struct DatagramSegment {
  static constexpr std::size_t size = 48;
  /// A Q_Key with this bit stands for the sender's own.
  static constexpr std::uint32_t own_qkey = 1U << 31;

  AddressVector vector;
  Key vector_lkey;
  VirtualAddress vector_address;
  Qpn destination{};
  std::uint32_t qkey = 0;

  static void layout(auto& io, auto& segment, ChipTraits chip) {
    if (chip.has_records()) {
      AddressVector::layout(io, segment.vector);
    } else {
      io.word(0x04, segment.vector_lkey);
      io.quad(0x08, segment.vector_address);
    }
    io.bits(0x20, 23, 0, segment.destination);
    io.word(0x24, segment.qkey);
  }
};

/// With `is_inline`, `length` bytes of data follow the first word, padded to a whole unit.
struct DataSegment {
  static constexpr std::size_t size = 16;
  static constexpr std::size_t inline_header = 4;

  VirtualAddress address;
  std::uint32_t length = 0;
  Key lkey;
  bool is_inline = false;

  static void layout(auto& io, auto& segment) {
    io.bit(0x00, 31, segment.is_inline);
    io.bits(0x00, 30, 0, segment.length);
    io.word(0x04, segment.lkey);
    io.quad(0x08, segment.address);
  }
};

struct BindSegment {
  static constexpr std::size_t size = 32;

  bool remote_atomic = false;
  bool remote_write = false;
  bool remote_read = false;
  Key new_rkey;  ///< Its index selects the window.
  Key region_lkey;
  VirtualAddress start;
  std::uint64_t length = 0;  ///< 0 unbinds.

  static void layout(auto& io, auto& segment) {
    io.bit(0x00, 31, segment.remote_atomic);
    io.bit(0x00, 30, segment.remote_write);
    io.bit(0x00, 29, segment.remote_read);
    io.word(0x08, segment.new_rkey);
    io.word(0x0C, segment.region_lkey);
    io.quad(0x10, segment.start);
    io.quad(0x18, segment.length);
  }
};

/// The page list holds MTT entries, at most `max_pages`, and is aligned to 256 bytes.
struct FastRegisterSegment {
  static constexpr std::size_t size = 32;
  static constexpr std::uint32_t max_pages = 511;

  bool remote_atomic = false;
  bool remote_write = false;
  bool remote_read = false;
  bool local_write = false;
  bool local_read = true;
  std::uint8_t page_code = 0;
  Key key;
  std::uint32_t page_list_high = 0;
  std::uint32_t page_list_low = 0;
  VirtualAddress start;
  std::uint64_t length = 0;
  bool list_follows = false;  ///< The page list is in the WQE, after this segment, and is not fetched.

  BusAddress page_list() const { return {std::uint64_t{page_list_high} << 32 | page_list_low}; }
  void set_page_list(BusAddress address) {
    page_list_high = static_cast<std::uint32_t>(address.value >> 32);
    page_list_low = static_cast<std::uint32_t>(address.value);
  }

  static void layout(auto& io, auto& segment) {
    io.bit(0x00, 31, segment.remote_atomic);
    io.bit(0x00, 30, segment.remote_write);
    io.bit(0x00, 29, segment.remote_read);
    io.bit(0x00, 28, segment.local_write);
    io.bit(0x00, 27, segment.local_read);
    io.bit(0x00, 26, segment.list_follows);
    io.word(0x04, segment.page_list_high);
    io.word(0x08, segment.key);
    io.aligned(0x0C, 8, segment.page_list_low);
    io.bits(0x0C, 4, 0, segment.page_code);
    io.quad(0x10, segment.start);
    io.quad(0x18, segment.length);
  }
};

struct InvalidateSegment {
  static constexpr std::size_t size = 32;

  Key key;

  static void layout(auto& io, auto& segment) { io.word(0x08, segment.key); }
};

}  // namespace hcasim

#pragma once

#include <cstdint>
#include <span>

#include "firmware_cmds/abi/completions.hpp"
#include "firmware_cmds/abi/wqe.hpp"

namespace hcasim {

class Qp;

/// One range that an RDMA or a scatter entry can name.
struct Chunk {
  Key key;
  VirtualAddress iova;
  std::uint32_t length = 0;
};

/// Work for a send queue. Window and FastRegion make the requests that act on them.
struct SendRequest {
  WqeOpcode opcode = WqeOpcode::send;
  bool signalled = false;
  bool fence = false;
  bool solicited = false;
  /// Comes back in the completion.
  std::uint64_t id = 0;
  /// The local buffer of a send or an RDMA; or instead, bytes that are copied into the WQE.
  std::span<const Chunk> gather;
  ConstBytes inline_data;
  /// RDMA: the peer's key and address. Bind and fast-register: the new key, and where it starts. Both kinds
  /// of invalidate: the key to end.
  Key key;
  VirtualAddress address;
  std::uint32_t immediate = 0;

  // Bind and fast-register.
  std::uint64_t length = 0;
  Access rights = Access::local_read;
  std::uint8_t shift = page_shift;
  Key region;
  BusAddress page_list;

  /// An RDMA read on iWARP: it ends the key of its local buffer.
  bool invalidates_sink = false;
  /// An atomic, which otherwise is as an RDMA read.
  AtomicSegment operands;
  /// A send of a UD QP: a handle from an AddressBook, with its QP and Q_Key.
  const DatagramSegment* datagram = nullptr;
};

struct ReceiveRequest {
  std::uint64_t id = 0;
  std::span<const Chunk> scatter;
};

struct Completion {
  std::uint64_t id = 0;
  Qp* qp = nullptr;
  Syndrome status = Syndrome::none;
  bool is_send = false;
  /// What was posted; in a receive that succeeded, what the peer posted.
  WqeOpcode opcode = WqeOpcode::send;
  /// Of a receive or an RDMA read.
  std::uint32_t byte_count = 0;
  /// Of a receive: the immediate, or the key that was invalidated.
  std::uint32_t immediate = 0;
  /// Of a receive: where it came from.
  Qpn source{};
  Lid source_lid = Lid::none;
  std::uint8_t service_level = 0;
  bool has_global_header = false;

  bool ok() const { return status == Syndrome::none; }
};

}  // namespace hcasim

#pragma once

#include <cstdint>

#include "base/memory_types.hpp"
#include "base/probe_listener.hpp"
#include "firmware_cmds/abi/wqe.hpp"

namespace hcasim {

enum class MessageKind : std::uint8_t {
  request,  ///< Asks its receiver to move a part of an I/O, to or from the chunks that follow the header.
  reply,
  // Only between MPI ranks.
  eager,          ///< A whole message, with its data.
  ready_to_send,  ///< Announces a message that is too large for that.
  credit,         ///< Half of the buffers for those two kinds are free again.
};

/// The first bytes of every message. They and the chunks behind them are all that one node learns of another.
struct MessageHeader {
  static constexpr std::size_t size = 32;

  MessageKind kind = MessageKind::request;
  Direction direction = Direction::read;  ///< As the requester sees it.
  /// In a request: the requester could not expose this part. In a reply: the responder could not move it.
  bool failed = false;
  bool wants_invalidate = false;  ///< The reply is to invalidate the first chunk's key.
  bool remap_after = false;
  std::uint32_t chunks = 0;  ///< With none, the data travels in the request or the reply.
  std::uint32_t slot = 0;
  /// The I/O's number at the client or the sending rank, its size, and the part of it that this is.
  std::uint32_t io = 0;
  std::uint64_t io_size = 0;
  std::uint32_t offset = 0;
  std::uint32_t length = 0;
  /// What the I/O is about: for a server a place in the client's data, and for a rank the number to match.
  std::uint64_t subject = 0;

  static void layout(auto& io, auto& header) {
    io.bits(0x00, 31, 29, header.kind);
    io.bits(0x00, 28, 28, header.direction);
    io.bit(0x00, 27, header.failed);
    io.bit(0x00, 26, header.wants_invalidate);
    io.bit(0x00, 25, header.remap_after);
    io.bits(0x00, 23, 13, header.chunks);
    io.bits(0x00, 12, 0, header.slot);
    io.word(0x04, header.io);
    io.quad(0x08, header.io_size);
    io.word(0x10, header.offset);
    io.word(0x14, header.length);
    io.quad(0x18, header.subject);
  }
};

/// A chunk is written as a WQE's scatter entry is.
inline constexpr std::uint32_t chunk_descriptor_size = DataSegment::size;

/// A message that has arrived, and holds a receive buffer until that is posted again.
struct Message {
  MessageHeader header;
  std::uint32_t connection = 0;
  std::uint32_t buffer = 0;
  bool invalidated_a_key = false;
  Time arrived;
};

/// `origin` is the client's number or the sender's rank.
constexpr TransferId transfer_id(std::uint32_t origin, std::uint32_t io) {
  return TransferId{std::uint64_t{origin} << 32 | io};
}

}  // namespace hcasim

#pragma once

#include <cstdint>
#include <tlm>

#include "base/units.hpp"
#include "firmware_cmds/abi/chip.hpp"
#include "firmware_cmds/abi/completions.hpp"

namespace hcasim {

enum class PacketKind : std::uint8_t {
  send,
  write,
  read_request,
  read_response,
  ack,
  nak,
  not_ready,
  // The rest are not on the wire, and stand for something that the other end would notice.
  silence,  ///< No answer will come, so the requester's retries run out.
  cut,      ///< The responder stopped a read response at `offset`.
  credit,   ///< The receiver's buffers are full until `tail`.
};

/// A burst of packets of one RC message, or one packet that answers it.
struct Packet {
  PacketKind kind = PacketKind::send;
  bool has_immediate = false;
  bool invalidate = false;  ///< `immediate` is a key to invalidate.
  bool solicited = false;
  bool loopback = false;               ///< It stays within the adapter.
  Syndrome syndrome = Syndrome::none;  ///< Of a NAK.
  std::uint8_t rnr_timer = 0;
  Qpn source{};
  Qpn destination{};
  std::uint32_t sequence = 0;  ///< Counts messages, in place of packet sequence numbers.
  std::uint32_t message_length = 0;
  std::uint32_t offset = 0;
  std::uint32_t length = 0;
  std::uint32_t mtu = 0;
  std::uint32_t immediate = 0;
  Key rkey;
  VirtualAddress address;
  ConstBytes data;  ///< Empty unless payload bytes are moved. Valid only during the call.

  /// The annotated delay times the first packet, and this the last: when it is ready, then when it has
  /// arrived.
  Time tail;
  /// Set by the link, for the sender: when only a full packet's worth is left to send, and how long that
  /// takes.
  Time one_packet_left;
  Time packet_time;

  bool is_last() const { return offset + length == message_length; }
};

/// InfiniBand's encoding of how long to wait after "receiver not ready": 10, 20, 30, 40, 60, 80, 120 us and
/// so on. 0 is the longest.
constexpr Time rnr_delay(std::uint8_t code) {
  if (code == 1) return Time::from_us(10);
  const unsigned step = code == 0 ? 32 : code;
  return Time::from_us((step % 2 == 0 ? 10LL : 15LL) << (step / 2));
}

using PacketInterface = tlm::tlm_blocking_transport_if<Packet>;

}  // namespace hcasim

#pragma once

#include <array>
#include <cstdint>

#include "firmware_cmds/abi/chip.hpp"
#include "firmware_cmds/abi/layout.hpp"

// Where a packet goes: address vectors, the headers that software sees, and multicast groups.

namespace hcasim {

inline constexpr std::uint64_t link_local_prefix = std::uint64_t{0xFE80} << 48;
inline constexpr std::uint16_t default_pkey = 0xFFFF;

/// On the wire: the QP of subnet management, that of all other management, and any multicast group.
inline constexpr Qpn subnet_management_qp{0};
inline constexpr Qpn general_services_qp{1};
inline constexpr Qpn multicast_qp{0xFFFFFF};
inline constexpr std::uint32_t general_services_qkey = 0x8001'0000;

/// A port's or a multicast group's global address. It is also the mailbox of MGID_HASH.
struct Gid {
  static constexpr std::size_t size = 16;

  std::uint64_t prefix = 0;
  std::uint64_t guid = 0;

  constexpr bool operator==(const Gid&) const = default;

  static void layout(auto& io, auto& gid, std::size_t offset = 0) {
    io.quad(offset, gid.prefix);
    io.quad(offset + 8, gid.guid);
  }
};

/// What an address vector and a QP's path have in common, beside the port and the destination's LID.
struct Route {
  std::uint8_t service_level = 0;
  std::uint8_t path_bits = 0;
  std::uint8_t static_rate = 0;
  /// Whether packets have a global route header, for which the rest is.
  bool global = false;
  std::uint8_t gid_index = 0;
  std::uint8_t hop_limit = 0;
  std::uint8_t traffic_class = 0;
  std::uint32_t flow_label = 0;
  Gid destination;

  static void layout(auto& io, auto& route, std::size_t offset) {
    io.byte(offset + 0x05, 7, 7, route.global);
    io.byte(offset + 0x05, 6, 0, route.path_bits);
    io.byte(offset + 0x09, route.gid_index);
    io.byte(offset + 0x0A, 3, 0, route.static_rate);
    io.byte(offset + 0x0B, route.hop_limit);
    io.bits(offset + 0x0C, 31, 28, route.service_level);
    io.bits(offset + 0x0C, 27, 20, route.traffic_class);
    io.bits(offset + 0x0C, 19, 0, route.flow_label);
    Gid::layout(io, route.destination, offset + 0x10);
  }
};

/// The destination of a UD send.
struct AddressVector {
  static constexpr std::size_t size = 32;

  std::uint8_t port = 1;
  Pd pd{};
  Lid lid = Lid::none;
  Route route;

  static void layout(auto& io, auto& vector) {
    io.bits(0x00, 25, 24, vector.port);
    io.bits(0x00, 23, 0, vector.pd);
    io.bits(0x04, 15, 0, vector.lid);
    Route::layout(io, vector.route, 0);
  }
};

/// Every UD receive starts with room for this, which stays as it was if the packet has none.
struct GlobalRouteHeader {
  static constexpr std::size_t size = 40;

  std::uint8_t traffic_class = 0;
  std::uint32_t flow_label = 0;
  std::uint16_t payload_length = 0;
  std::uint8_t hop_limit = 0;
  Gid source;
  Gid destination;

  static void layout(auto& io, auto& header) {
    constexpr std::uint32_t version = 6;
    constexpr std::uint32_t next_is_infiniband = 0x1B;
    io.constant(0x00, version << 28);
    io.bits(0x00, 27, 20, header.traffic_class);
    io.bits(0x00, 19, 0, header.flow_label);
    io.bits(0x04, 31, 16, header.payload_length);
    io.constant(0x04, next_is_infiniband << 8);
    io.byte(0x07, header.hop_limit);
    Gid::layout(io, header.source, 0x08);
    Gid::layout(io, header.destination, 0x18);
  }
};

// For a special QP software writes the packet: these two, with any global header between them, then any
// immediate, the payload, and room for a checksum.

struct LocalRouteHeader {
  static constexpr std::size_t size = 8;

  std::uint8_t service_level = 0;
  bool global = false;
  Lid destination = Lid::none;
  Lid source = Lid::none;

  static void layout(auto& io, auto& header) {
    io.byte(0x01, 7, 4, header.service_level);
    io.constant(0x00, 1U << 17);
    io.byte(0x01, 0, 0, header.global);
    io.bits(0x00, 15, 0, header.destination);
    io.bits(0x04, 15, 0, header.source);
  }
};

/// The base transport header and the datagram header.
struct DatagramHeaders {
  static constexpr std::size_t size = 20;
  static constexpr std::size_t checksum_size = 4;

  bool has_immediate = false;
  bool solicited = false;
  std::uint8_t padding = 0;
  std::uint16_t pkey = default_pkey;
  Qpn destination{};
  std::uint32_t qkey = 0;
  Qpn source{};

  static void layout(auto& io, auto& headers) {
    constexpr std::uint32_t datagram_send = 0x64;
    io.constant(0x00, datagram_send << 24);
    io.byte(0x00, 0, 0, headers.has_immediate);
    io.byte(0x01, 7, 7, headers.solicited);
    io.byte(0x01, 5, 4, headers.padding);
    io.bits(0x00, 15, 0, headers.pkey);
    io.bits(0x04, 23, 0, headers.destination);
    io.word(0x0C, headers.qkey);
    io.bits(0x10, 23, 0, headers.source);
  }
};

/// An entry of the multicast table, and the mailbox of READ_MGM and WRITE_MGM. A group's entry lies at the
/// hash of its GID, or further on in the chain that starts there.
struct MulticastGroup {
  static constexpr std::size_t size = 256;
  static constexpr std::size_t max_members = 56;

  struct Member {
    bool valid = false;
    Qpn qpn{};
  };

  std::uint32_t next = 0;  ///< The index of the next entry of the chain; 0 ends it.
  Gid gid;
  std::array<Member, max_members> members{};  ///< The valid ones come first.

  static void layout(auto& io, auto& group) {
    io.bits(0x00, 31, 6, group.next);
    Gid::layout(io, group.gid, 0x10);
    for (std::size_t i = 0; i < max_members; ++i) {
      io.bit(0x20 + 4 * i, 31, group.members[i].valid);
      io.bits(0x20 + 4 * i, 23, 0, group.members[i].qpn);
    }
  }
};

}  // namespace hcasim

#pragma once

#include "firmware_cmds/management_agent.hpp"
#include "model/fabric/packet.hpp"

namespace hcasim {

/// Adds a burst to one direction of a port's counters. Headers count as the 24 bytes that every packet has.
inline void count_traffic(const Packet& packet, std::uint32_t& words, std::uint32_t& packets) {
  constexpr std::uint64_t header_words = 6;
  if (!packet.takes_wire_time()) return;
  const std::uint32_t count = packet.packets();
  count_up(words, (packet.length + 3) / 4 + header_words * count);
  count_up(packets, count);
}

}  // namespace hcasim

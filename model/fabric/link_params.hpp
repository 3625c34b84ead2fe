#pragma once

#include <algorithm>
#include <cstdint>

#include <algorithm>
#include <bit>

#include "base/params/reader.hpp"

namespace hcasim {

struct LinkParams {
  Rate rate;
  Time latency;
  std::uint32_t packet_overhead = 0;
  std::uint32_t buffer = 0;
};

inline LinkParams read_link_params(ParamReader& p) {
  return {
      .rate = p.rate("link.rate", "Data rate of each direction, after line coding"),
      .latency = p.time("link.latency", "One-way latency of the ports, the cable and one switch"),
      .packet_overhead =
          p.as(ParamKind::cost)
              .size32("link.packet_overhead", "Headers, checksums and idle symbols of each packet", {0, kib}),
      .buffer = p.size32("link.buffer", "What a receiver can hold before flow control stops the sender",
                         {0, 64 * mib}),
  };
}

/// A cable between unlike ports runs as the slower of them allows.
inline LinkParams link_between(const LinkParams& a, const LinkParams& b) {
  return {.rate = {std::max(a.rate.ps_per_byte, b.rate.ps_per_byte)},
          .latency = (a.latency + b.latency) / 2,
          .packet_overhead = std::max(a.packet_overhead, b.packet_overhead),
          .buffer = std::min(a.buffer, b.buffer)};
}

/// InfiniBand's code for the speed of a 4X link that comes nearest: 1 for SDR, 2 for DDR, 4 for QDR or more.
inline std::uint8_t speed_code(const LinkParams& link) {
  constexpr double sdr_bytes_per_second = 1e9;
  const double multiple = std::clamp(link.rate.bytes_per_second() / sdr_bytes_per_second + 0.5, 1.0, 4.0);
  return static_cast<std::uint8_t>(std::bit_floor(static_cast<unsigned>(multiple)));
}

struct SwitchParams {
  Time latency;
  std::uint32_t buffer = 0;
  /// It forwards only as a subnet manager tells it. Otherwise LID n is at port n, and multicast goes to all.
  bool awaits_manager = false;
};

inline SwitchParams read_switch_params(ParamReader& p) {
  return {
      .latency =
          p.time("switch.latency", "What the switch adds to link.latency where there are over two nodes"),
      .buffer =
          p.size32("switch.buffer", "What each switch port can hold before flow control stops the sender",
                   {0, 64 * mib}),
  };
}

}  // namespace hcasim

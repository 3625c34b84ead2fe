#pragma once

#include <algorithm>
#include <cstdint>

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
      .latency = p.time("link.latency", "Ports, cable and one switch, one way"),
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

struct SwitchParams {
  Time latency;
  std::uint32_t buffer = 0;
};

inline SwitchParams read_switch_params(ParamReader& p) {
  return {
      .latency =
          p.time("switch.latency", "What the crossbar adds to link.latency where there are over two nodes"),
      .buffer =
          p.size32("switch.buffer", "What each of its ports can hold before flow control stops the sender",
                   {0, 64 * mib}),
  };
}

}  // namespace hcasim

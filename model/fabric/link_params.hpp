#pragma once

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
          p.size32("link.packet_overhead", "Headers, checksums and idle symbols of each packet", {0, kib}),
      .buffer = p.size32("link.buffer", "What a receiver can hold before flow control stops the sender",
                         {0, 64 * mib}),
  };
}

}  // namespace hcasim

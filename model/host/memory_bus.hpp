#pragma once

#include <cstdint>

#include "base/fifo.hpp"
#include "base/units.hpp"

namespace hcasim {

/// The path between a host's memory and its cores and I/O bus. It adds up how long payload has held it, so
/// that a copy can tell how long it had to stand aside. DMA is never held up: memory is faster than the I/O
/// bus.
class MemoryBus {
 public:
  explicit MemoryBus(Rate rate) : rate_(rate) {}

  Time time_for(std::uint64_t bytes) const { return rate_.time_for(bytes); }
  /// Bytes that cross at an even pace between two moments, of which the first is `now` or later.
  void carry(Time now, std::uint64_t bytes, Time begin, Time end);
  /// How long the bus has been held, up to `now`.
  Time busy(Time now) const;

 private:
  struct Flow {
    Time begin;
    Time end;
    Time held;
  };

  Rate rate_;
  Time booked_;
  Fifo<Flow> recent_;  ///< All that have not ended, and some that have.
};

}  // namespace hcasim

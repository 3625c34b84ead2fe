#pragma once

#include <span>

#include "model/adapter/transport/transfer.hpp"

namespace hcasim {

/// A WQE, CQ or EQ ring: a region like any other, so its DMA goes through the TPT too.
struct RingRegion {
  Key lkey;
  Pd pd{};
};

/// The adapter's DMA by key.
class HostAccess {
 public:
  HostAccess(Tpt& tpt, DmaPort& dma, Probe& probe) : tpt_(tpt), dma_(dma), probe_(probe) {}

  bool read_ring(RingRegion ring, VirtualAddress address, Bytes into, Time& time);
  /// Only checks the key, for bytes that are not in host memory.
  bool may_read(RingRegion ring, VirtualAddress address, std::size_t length, Time& time) {
    return translate_ring(ring, Need::local_read, address, length, time).has_value();
  }
  bool write_ring(RingRegion ring, VirtualAddress address, ConstBytes data, Time& time);

  /// Checks every piece and finds its pages. After a fault, `faulted` is what could not be reached.
  Translation translate(Transfer& transfer, Time start);
  const TptAccess& faulted() const { return faulted_; }
  Time hit_time() const { return tpt_.hit_time(); }
  bool uses(const Transfer& transfer, MptIndex index) const;

  /// Touches the first `length` bytes of a translated transfer. `data` holds as many of them as are moved.
  void move(Transfer& transfer, std::uint32_t length, Bytes data);
  /// Writes `data` where a transfer has just read, which is the second half of an atomic.
  void write_back(Transfer& transfer, Bytes data);

 private:
  [[gnu::always_inline]] std::optional<BusAddress> translate_ring(RingRegion ring, Need need,
                                                                  VirtualAddress address, std::size_t length,
                                                                  Time& time) {
    const auto bytes = static_cast<std::uint32_t>(length);
    return tpt_.translate_ring_entry({ring.lkey, ring.pd, need, address, bytes, bytes}, time);
  }
  /// Returns the data that is left.
  Bytes move_bytes(std::span<const Extent> ranges, bool write, Bytes data);

  Tpt& tpt_;
  DmaPort& dma_;
  Probe& probe_;
  TptAccess faulted_;
};

}  // namespace hcasim

#pragma once

#include <cstdint>
#include <span>

#include "base/memory_types.hpp"
#include "base/units.hpp"

namespace hcasim {

/// A part of a message, whose time on the bus is booked as a whole.
struct DmaBurst {
  bool to_host = false;
  Extent extent;             ///< Its first address, and its whole length.
  std::uint32_t offset = 0;  ///< Where in its message it starts.
  std::uint32_t packet = 0;  ///< The size of the link's packets.
  /// The memory behind it, if it is payload.
  std::span<const Extent> ranges;
};

/// The adapter's way to host memory. A call that takes a `Time&` starts then, and moves it to when it is
/// done.
class DmaPort {
 public:
  /// When a burst got the bus, when its first and last bytes were through, and when the next may start.
  struct Booking {
    Time started;
    Time first_packet;
    Time done;
    Time released;
    bool blocked = false;  ///< By an IOMMU.
  };

  virtual ~DmaPort() = default;

  /// Descriptors, completions and mailboxes. False if no memory answers.
  virtual bool read(BusAddress address, Bytes into, Time& time) = 0;
  virtual bool write(BusAddress address, ConstBytes data, Time& time) = 0;

  /// Takes the time of a burst, and moves no bytes.
  virtual Booking book(const DmaBurst& burst, Time ready) = 0;
  /// The bytes of a transfer whose time is booked.
  virtual bool read_booked(BusAddress address, Bytes into) = 0;
  virtual bool write_booked(BusAddress address, ConstBytes data) = 0;
};

}  // namespace hcasim

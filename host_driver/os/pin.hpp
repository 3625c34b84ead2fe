#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "host_driver/driver.hpp"

namespace hcasim {

/// Pinned frames of one process, which are mapped for DMA. They stay as they are, in the process or not,
/// until this is destroyed.
class Pin {
 public:
  Pin() = default;
  /// Pins `frames`, and adds their size to `locked_bytes` for as long as it lives.
  Pin(Driver& driver, std::shared_ptr<std::uint64_t> locked_bytes, std::vector<BusAddress> frames);
  Pin(Pin&&) = default;
  Pin& operator=(Pin&& other) noexcept {
    replace_owner(*this, other);
    return *this;
  }
  ~Pin();

  std::span<const BusAddress> frames() const { return frames_; }
  /// Trades frames from number `first` on for all of `other`'s, which so unpins the old ones.
  void exchange(std::uint64_t first, Pin& other);
  /// Leaves the frames pinned for good, because the adapter still reaches them.
  void leak() { frames_.clear(); }

 private:
  /// Takes the time, and keeps the accounts, of pinning or unpinning. A huge page takes the time of one.
  void change(bool pinning);
  void change_dma_mapping(bool pinning) const;

  Driver* driver_ = nullptr;
  std::shared_ptr<std::uint64_t> locked_bytes_;
  std::vector<BusAddress> frames_;
};

}  // namespace hcasim

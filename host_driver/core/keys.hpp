#pragma once

#include <cstdint>
#include <optional>

#include "firmware_cmds/abi/chip.hpp"
#include "host_driver/core/number_set.hpp"

namespace hcasim {

/// How one chip's keys are formed, for an MPT of `entries`.
struct KeyFormat {
  ChipTraits chip;
  std::uint32_t entries = 0;

  /// Sinai is faster with large messages if bit 23 of a key repeats bit 3. The byte above is left for maps.
  constexpr HardwareKey first(std::uint32_t allocated) const {
    return {chip.keys == KeyStyle::counted ? (allocated & 0x7F'FFFF) | (allocated & 0x8) << 20 : allocated};
  }
  /// The key of the next FMR map, bind or fast registration.
  constexpr HardwareKey next(HardwareKey key) const { return {key.value + step()}; }
  /// How often a key can advance before it comes round again.
  constexpr std::uint32_t max_maps() const { return ~std::uint32_t{0} / step(); }
  constexpr std::uint32_t step() const { return chip.keys == KeyStyle::counted ? 1U << 24 : entries; }

  constexpr Key key(HardwareKey hardware) const { return key_from(hardware, chip); }
  constexpr MptIndex index(HardwareKey hardware) const { return hardware.index(entries); }
  constexpr MptIndex index(Key visible) const { return index(hardware_form(visible, chip)); }
};

/// Gives the lowest free index, under a tag that moves on at every free, so a reused index has a new key.
class KeyAllocator {
 public:
  KeyAllocator(KeyFormat format, std::uint32_t reserved)
      : format_(format), free_(NumberSet::from(reserved, format.entries)) {}

  std::optional<HardwareKey> allocate() {
    if (const auto index = free_.take_lowest()) return format_.first(*index | tag_);
    tag_ += format_.entries;
    return std::nullopt;
  }
  void free(HardwareKey key) {
    free_.insert(raw(format_.index(key)));
    tag_ += format_.entries;
  }
  std::uint32_t available() const { return free_.size(); }

 private:
  KeyFormat format_;
  NumberSet free_;
  std::uint32_t tag_ = 0;
};

}  // namespace hcasim

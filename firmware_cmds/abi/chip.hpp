#pragma once

#include <bit>
#include <cstdint>

#include "base/memory_types.hpp"

namespace hcasim {

enum class Chip : std::uint8_t { tavor, arbel, sinai };

/// Mem-free chips keep their tables in ICM, which is host memory lent to the card.
constexpr bool is_memfree(Chip chip) { return chip != Chip::tavor; }

inline constexpr std::uint32_t mellanox_vendor_id = 0x15B3;

constexpr std::uint16_t pci_device_id(Chip chip) {
  if (chip == Chip::tavor) return 0x5A44;
  return chip == Chip::arbel ? 0x6282 : 0x6274;
}

enum class Pd : std::uint32_t {};
enum class Qpn : std::uint32_t {};
enum class Cqn : std::uint32_t {};
enum class Eqn : std::uint32_t {};
enum class MptIndex : std::uint32_t {};

/// The number behind one of the types above.
template <typename Enum>
constexpr std::uint32_t raw(Enum number) {
  return static_cast<std::uint32_t>(number);
}

/// A key as the MPT holds it: the index in the low bits, and above that a tag of software's choosing.
struct HardwareKey {
  std::uint32_t value = 0;

  constexpr MptIndex index(std::uint32_t mpt_entries) const { return MptIndex{value & (mpt_entries - 1)}; }
  constexpr bool operator==(const HardwareKey&) const = default;
};

constexpr Key key_from(HardwareKey key, Chip chip) {
  return {is_memfree(chip) ? std::rotl(key.value, 8) : key.value};
}
constexpr HardwareKey hardware_form(Key key, Chip chip) {
  return {is_memfree(chip) ? std::rotr(key.value, 8) : key.value};
}

}  // namespace hcasim

#pragma once

#include <bit>
#include <cstdint>

#include "base/memory_types.hpp"

namespace hcasim {

enum class Chip : std::uint8_t { tavor, arbel, sinai, connectx3, connectx5, chelsio_t3 };

/// Mem-free chips keep their tables in ICM, which is host memory lent to the card.
constexpr bool is_memfree(Chip chip) { return chip != Chip::tavor && chip != Chip::chelsio_t3; }

/// The others only stand behind an mthca card's registers.
constexpr bool is_mthca(Chip chip) { return chip <= Chip::sinai; }

inline constexpr std::uint32_t mellanox_vendor_id = 0x15B3;

/// A later card stands behind the registers of Tavor or Arbel, and gives that number.
constexpr std::uint16_t pci_device_id(Chip chip) {
  if (!is_memfree(chip)) return 0x5A44;
  return chip == Chip::sinai ? 0x6274 : 0x6282;
}

/// Where the MPT, the MTT and the queues' contexts live. It also decides how firmware is started.
enum class TablePlace : std::uint8_t { ddr, icm };
/// How software tells the card its counters: by writes to it, or in records in ICM that the card reads. It
/// also decides the layout of doorbells, receive rings and EQ registers.
enum class DoorbellStyle : std::uint8_t { writes, records };
/// How a key is made of its MPT form. A counted key's low byte counts the maps of an FMR.
enum class KeyStyle : std::uint8_t { plain, rotated, counted };

/// The differences between chips that layouts and behaviour depend on. They come from the config.
struct ChipTraits {
  TablePlace tables = TablePlace::ddr;
  DoorbellStyle doorbells = DoorbellStyle::writes;
  KeyStyle keys = KeyStyle::plain;

  constexpr ChipTraits() = default;
  /// A program that drives a stock card may name its chip wherever traits are asked for.
  constexpr ChipTraits(Chip chip) {  // NOLINT(google-explicit-constructor)
    if (!is_memfree(chip)) return;
    tables = TablePlace::icm;
    doorbells = DoorbellStyle::records;
    keys = chip == Chip::sinai ? KeyStyle::counted : KeyStyle::rotated;
  }

  constexpr bool has_icm() const { return tables == TablePlace::icm; }
  constexpr bool has_records() const { return doorbells == DoorbellStyle::records; }
};

/// A port's address on the fabric.
enum class Lid : std::uint16_t {
  none = 0,             ///< As a destination: whatever is at the other end of the cable.
  permissive = 0xFFFF,  ///< What a port calls itself until it has been given a LID.
};

constexpr bool is_multicast(Lid lid) { return lid >= Lid{0xC000} && lid != Lid::permissive; }

enum class Pd : std::uint32_t {};
enum class Qpn : std::uint32_t {};
enum class Cqn : std::uint32_t {};
enum class Srqn : std::uint32_t {};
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

constexpr Key key_from(HardwareKey key, ChipTraits chip) {
  return {chip.keys == KeyStyle::plain ? key.value : std::rotl(key.value, 8)};
}
constexpr HardwareKey hardware_form(Key key, ChipTraits chip) {
  return {chip.keys == KeyStyle::plain ? key.value : std::rotr(key.value, 8)};
}

}  // namespace hcasim

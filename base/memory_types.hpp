#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>

namespace hcasim {

inline constexpr unsigned page_shift = 12;
inline constexpr std::uint64_t page_size = std::uint64_t{1} << page_shift;

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;

template <typename Space>
struct Address {
  std::uint64_t value = 0;

  constexpr std::uint64_t page_number() const { return value >> page_shift; }
  constexpr std::uint64_t page_offset() const { return value & (page_size - 1); }
  constexpr Address page_start() const { return {value - page_offset()}; }
  /// How many pages `length` bytes from here touch.
  constexpr std::uint64_t pages_spanned(std::uint64_t length) const {
    return length == 0 ? 0 : (page_offset() + length + page_size - 1) >> page_shift;
  }

  constexpr auto operator<=>(const Address&) const = default;
  constexpr Address operator+(std::uint64_t offset) const { return {value + offset}; }
  constexpr Address operator-(std::uint64_t offset) const { return {value - offset}; }
  constexpr std::uint64_t operator-(Address other) const { return value - other.value; }
  constexpr Address& operator+=(std::uint64_t offset) { return *this = *this + offset; }
};

/// Host memory as the adapter addresses it. An IOMMU maps a page one to one, so this is the physical address
/// too.
using BusAddress = Address<struct BusSpace>;
/// An address in a process, or in a region (an iova).
using VirtualAddress = Address<struct VirtualSpace>;
/// An address in the adapter's own tables: on-board DDR, or ICM.
using CardAddress = Address<struct CardSpace>;

/// A physically contiguous range of host memory.
struct Extent {
  BusAddress address;
  std::uint64_t length = 0;

  constexpr BusAddress end() const { return address + length; }
  constexpr bool operator==(const Extent&) const = default;
};

/// Appends `extent`, as a part of the last one if it follows that directly.
void append_extent(auto& extents, Extent extent) {
  if (!extents.empty() && extents.back().end() == extent.address) {
    extents.back().length += extent.length;
  } else {
    extents.push_back(extent);
  }
}

/// An lkey or rkey as applications, WQEs and the wire carry it.
struct Key {
  std::uint32_t value = 0;

  constexpr auto operator<=>(const Key&) const = default;
};

/// Access rights, with the values that verbs gives them. Local read is always allowed.
enum class Access : std::uint8_t {
  local_read = 0,
  local_write = 1,
  remote_write = 2,
  remote_read = 4,
  remote_atomic = 8,
  bind = 16,
  on_demand = 64,
};

constexpr Access operator|(Access a, Access b) {
  return static_cast<Access>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}
constexpr Access operator&(Access a, Access b) {
  return static_cast<Access>(static_cast<unsigned>(a) & static_cast<unsigned>(b));
}
constexpr bool has_any(Access rights, Access wanted) { return (rights & wanted) != Access::local_read; }

inline constexpr Access remote_rights = Access::remote_write | Access::remote_read | Access::remote_atomic;

/// Whether DMA goes through an IOMMU, and if so when an unmapped page leaves its IOTLB: at once, or in a
/// batch.
enum class IommuMode : std::uint8_t { off, strict, deferred };

/// As the application sees it: a read fills its buffer, so the peer needs remote write.
enum class Direction : std::uint8_t { read, write };

}  // namespace hcasim

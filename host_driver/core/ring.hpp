#pragma once

#include <cstdint>
#include <optional>

#include "firmware_cmds/abi/completions.hpp"
#include "host_driver/core/mpt_table.hpp"
#include "host_driver/core/mtt_table.hpp"

namespace hcasim {

class Driver;

/// The memory of a WQE, CQE or EQE ring. The adapter reaches it through a region that starts at 0.
class Ring {
 public:
  static Result<Ring> create(Driver& driver, Pd pd, std::uint64_t bytes, Access rights);
  Ring(Ring&&) = default;
  Ring& operator=(Ring&&) = delete;
  ~Ring();

  Extent extent() const { return memory_.extent(); }
  Key lkey() const { return slot_.key(); }

 private:
  Ring() = default;

  DmaMemory memory_;
  MttRange mtt_;
  MptSlot slot_;
};

/// A ring that the adapter fills with CQEs or EQEs. An owner bit in each entry says whose it is.
class EntryRing {
 public:
  /// `entries` is a power of two.
  static Result<EntryRing> create(Driver& driver, std::uint32_t entries);

  /// The next entry, if the adapter has written it; its slot goes back to the adapter.
  template <typename Entry>
  std::optional<Entry> take() {
    static_assert(Entry::size == entry_size);
    const BusAddress slot = ring_.extent().address + (consumed_ & (entries_ - 1)) * entry_size;
    Encoded<Entry> bytes;
    platform_.load(slot, bytes);
    if ((bytes[owner_offset] & owned_by_hardware) != std::byte{0}) return std::nullopt;
    platform_.store(slot + owner_offset, {&owned_by_hardware, 1});
    ++consumed_;
    return decode<Entry>(bytes);
  }

  /// For a new ring that takes over from another.
  void continue_from(std::uint32_t consumed) { consumed_ = consumed; }
  std::uint32_t consumed() const { return consumed_; }
  std::uint32_t entries() const { return entries_; }
  std::uint8_t log_entries() const { return static_cast<std::uint8_t>(order_for(entries_)); }
  const Ring& ring() const { return ring_; }

 private:
  static constexpr std::uint64_t entry_size = 32;

  EntryRing(Platform& platform, Ring ring, std::uint32_t entries)
      : platform_(platform), ring_(std::move(ring)), entries_(entries) {}

  Platform& platform_;
  Ring ring_;
  std::uint32_t entries_;
  std::uint32_t consumed_ = 0;
};

}  // namespace hcasim

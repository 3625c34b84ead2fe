#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>

#include "firmware_cmds/abi/tables.hpp"
#include "host_driver/core/table_memory.hpp"

namespace hcasim {

class MttTable;

/// The buddy order of a range for that many pages.
constexpr unsigned mtt_order(std::uint64_t pages) { return order_for(ceil_div(pages, mtt_segment_entries)); }

struct ReturnMttRange {
  CardAddress address;
  unsigned order = 0;
  void operator()(MttTable* table) const;
};

/// MTT entries in a row. Freeing them does not clear them.
class MttRange {
 public:
  MttRange() = default;

  CardAddress address() const { return owner_.get_deleter().address; }
  /// Leaves the entries allocated for good, because the adapter still uses them.
  void leak() { static_cast<void>(owner_.release()); }

 private:
  friend class MttTable;
  MttRange(MttTable& table, ReturnMttRange range) : owner_(&table, range) {}

  std::unique_ptr<MttTable, ReturnMttRange> owner_;
};

/// Space in the memory translation table, and the two ways to fill it.
class MttTable {
 public:
  MttTable(Platform& platform, CommandInterface& commands, TableMemory& memory, const Device& device,
           const DriverParams& params);

  Result<MttRange> allocate(std::uint64_t pages);

  /// Fills a new range from its start. If the CPU cannot see the table, either path uses WRITE_MTT.
  Errno fill(const MttRange& range, std::span<const BusAddress> pages, MttPath path);
  /// These change some entries of a range in use, and leave their neighbours alone.
  Errno update(const MttRange& range, std::uint64_t first, std::span<const BusAddress> pages);
  Errno make_absent(const MttRange& range, std::uint64_t first, std::uint64_t count);
  /// By READ_MTT.
  Errno read(CardAddress first, std::span<MttEntry> entries);

  /// Segments in use, without those that the firmware reserves.
  std::uint32_t allocated_segments() const { return usable_segments_ - buddy_.free_units(); }
  /// The most pages that one more range could have.
  std::uint64_t largest_range() const { return buddy_.largest_block() * mtt_segment_entries; }

 private:
  friend struct ReturnMttRange;

  /// Without `pages`, the entries are absent.
  struct Entries {
    CardAddress address;
    std::uint64_t count = 0;
    const BusAddress* pages = nullptr;

    /// Encodes the next `taken` of them, and moves on.
    void take(std::uint64_t taken, Bytes into);
  };

  Errno write(Entries entries, MttPath path, bool pad);
  Errno write_by_command(Entries entries, bool pad);
  void write_directly(Entries entries);

  Platform& platform_;
  CommandInterface& commands_;
  TableMemory& memory_;
  const DriverParams& params_;
  CardAddress base_;
  bool visible_;
  Buddy buddy_;
  std::uint32_t usable_segments_ = 0;
};

}  // namespace hcasim

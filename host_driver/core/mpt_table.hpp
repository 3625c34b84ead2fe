#pragma once

#include <cstdint>
#include <memory>

#include "firmware_cmds/abi/tables.hpp"
#include "host_driver/core/grants.hpp"
#include "host_driver/core/table_memory.hpp"

namespace hcasim {

class MptTable;

/// The entry of a region with these rights, before its key, range and pages are filled in.
Mpt region_entry(Pd pd, Access rights);

struct ReturnMptSlot {
  HardwareKey key;
  void operator()(MptTable* table) const;
};

/// An index in the MPT, and its current key. Freeing it gives no command.
class MptSlot {
 public:
  MptSlot() = default;

  explicit operator bool() const { return owner_ != nullptr; }
  HardwareKey hardware_key() const { return owner_.get_deleter().key; }
  Key key() const;
  MptIndex index() const;
  CardAddress address() const;

  void advance_key();
  void set_key(HardwareKey key) { owner_.get_deleter().key = key; }
  /// SW2HW_MPT of `entry` under this slot's key.
  Errno install(Mpt entry) const;
  /// HW2SW_MPT, after which every key of the slot is dead.
  Errno remove() const;
  /// Leaves the index allocated for good, because the adapter still uses it.
  void leak() { static_cast<void>(owner_.release()); }

 private:
  friend class MptTable;
  MptSlot(MptTable& table, HardwareKey key) : owner_(&table, {key}) {}

  std::unique_ptr<MptTable, ReturnMptSlot> owner_;
};

/// The memory protection table: its indices and keys, and the commands on it.
class MptTable {
 public:
  MptTable(Platform& platform, CommandInterface& commands, TableMemory& memory, const Device& device);

  Result<MptSlot> allocate();
  /// A new slot with `entry` installed.
  Result<MptSlot> install(const Mpt& entry);
  /// QUERY_MPT.
  Result<Mpt> query(MptIndex index);
  /// SYNC_TPT.
  Errno sync();

  const KeyFormat& format() const { return format_; }
  GrantLedger& grants() { return grants_; }
  std::uint32_t available() const { return keys_.available(); }
  /// Indices in use, without those that the firmware reserves.
  std::uint32_t allocated() const { return usable_ - available(); }

 private:
  friend class MptSlot;
  friend struct ReturnMptSlot;

  CardAddress address_of(HardwareKey key) const { return base_ + raw(format_.index(key)) * Mpt::size; }

  Probe& probe_;
  CommandInterface& commands_;
  TableMemory& memory_;
  CardAddress base_;
  KeyFormat format_;
  KeyAllocator keys_;
  std::uint32_t usable_;
  GrantLedger grants_;
};

inline Key MptSlot::key() const { return owner_->format_.key(hardware_key()); }
inline MptIndex MptSlot::index() const { return owner_->format_.index(hardware_key()); }
inline CardAddress MptSlot::address() const { return owner_->address_of(hardware_key()); }
inline void MptSlot::advance_key() { set_key(owner_->format_.next(hardware_key())); }

}  // namespace hcasim

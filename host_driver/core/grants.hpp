#pragma once

#include <cstdint>
#include <vector>

#include "host_driver/core/keys.hpp"
#include "host_driver/platform.hpp"

namespace hcasim {

/// The keys that one MPT entry had been given up to some moment. A default one names none.
struct GrantMark {
  MptIndex index{};
  Key last;
  std::uint64_t serial = 0;
};

/// Tells the audit which keys the driver has granted and when it knows them to be dead. What revokes a key
/// takes a mark when it is launched, and gives it back when it is seen to be done; later keys stay alive.
class GrantLedger {
 public:
  GrantLedger(Platform& platform, KeyFormat format) : platform_(platform), format_(format) {}

  void grant(Key key, std::uint64_t bytes, Access rights) {
    const MptIndex index = format_.index(key);
    if (raw(index) >= entries_.size()) entries_.resize(raw(index) + 1);
    Entry& entry = entries_[raw(index)];
    entry.newest = {index, key, entry.newest.serial + 1};
    platform_.probe().grant({GrantId{raw(index)}, key, bytes, rights, platform_.now()});
  }

  /// For the entry that `key` selects.
  GrantMark mark(Key key) const {
    const std::uint32_t index = raw(format_.index(key));
    return index < entries_.size() ? entries_[index].newest : GrantMark{};
  }

  void revoke(const GrantMark& mark) {
    if (mark.serial == 0 || mark.serial <= entries_[raw(mark.index)].revoked) return;
    entries_[raw(mark.index)].revoked = mark.serial;
    platform_.probe().revoke(GrantId{raw(mark.index)}, mark.last, platform_.now());
  }

 private:
  struct Entry {
    GrantMark newest;
    std::uint64_t revoked = 0;
  };

  Platform& platform_;
  KeyFormat format_;
  std::vector<Entry> entries_;
};

}  // namespace hcasim

#pragma once

#include <map>
#include <memory>

#include "host_driver/connection/endpoint.hpp"
#include "host_driver/modes/mode.hpp"

namespace hcasim {

/// What one of a recorded program's keys reaches.
struct RecordedKey {
  VirtualAddress start;
  std::uint64_t length = 0;
  Access rights = Access::local_read;
  Key key;
  std::uint64_t serial = 0;  ///< Larger for a later call.
  std::uint32_t users = 0;
  Ticket binding = Ticket::none;

  /// How many of the bytes from `address` on it reaches.
  std::uint64_t reach_from(VirtualAddress address) const {
    return address >= start && address - start < length ? length - (address - start) : 0;
  }
};

/// Finds the key for a buffer without looking at all the keys that overlap it.
class RecordedKeyIndex {
 public:
  RecordedKeyIndex();
  ~RecordedKeyIndex();

  /// The key's range and rights must not change until it is removed.
  void add(RecordedKey& key);
  /// It does no harm if the key is not there.
  void remove(const RecordedKey& key);

  /// The key with those rights that reaches most of the buffer's first bytes. Of equals the latest: an older
  /// one may hold pages that the program has unmapped.
  RecordedKey* best_for(const Buffer& buffer, Access rights) const;

 private:
  struct Node;
  class Search;
  using Tree = std::unique_ptr<Node>;

  std::map<Access, Tree> by_rights_;
  std::uint64_t serial_ = 0;
};

}  // namespace hcasim

#pragma once

#include "firmware_cmds/abi/addresses.hpp"
#include "host_driver/core/table_memory.hpp"

namespace hcasim {

/// Which UD QPs belong to which multicast groups. A QP must leave its groups before it is destroyed.
class MulticastTable {
 public:
  MulticastTable(Platform& platform, CommandInterface& commands, TableMemory& memory, const HcaLayout& layout)
      : commands_(commands),
        memory_(memory),
        layout_(layout),
        changing_(platform, 1),
        next_spare_(layout.multicast_hashes) {}

  /// A QP that is a member already stays one. ENOMEM if the group or the table is full.
  Errno attach(Gid group, Qpn qpn);
  /// EINVAL if it is no member.
  Errno detach(Gid group, Qpn qpn);

 private:
  struct Entry {
    std::uint32_t index = 0;
    MulticastGroup group;
  };

  /// The chain of the group's hash, as far as the group's own entry.
  Result<std::vector<Entry>> read_chain(Gid group);
  Errno write(const Entry& entry);

  CommandInterface& commands_;
  TableMemory& memory_;
  const HcaLayout& layout_;
  Semaphore changing_;
  bool has_memory_ = false;
  /// Chains grow into the entries beyond the hashes. One that has emptied stays, for the next group of its
  /// chain.
  std::uint32_t next_spare_;
};

}  // namespace hcasim

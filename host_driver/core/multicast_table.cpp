#include "host_driver/core/multicast_table.hpp"

#include <algorithm>

namespace hcasim {

Result<std::vector<MulticastTable::Entry>> MulticastTable::read_chain(Gid group) {
  if (!has_memory_) {
    const Errno error =
        memory_.hold(layout_.multicast_base, MulticastGroup::size << layout_.log_multicast_entries);
    if (error != Errno::ok) return error;
    has_memory_ = true;
  }
  const CommandResult hash =
      commands_.run({.opcode = Opcode::MGID_HASH, .immediate_result = true}, encode(group));
  if (hash.error() != Errno::ok) return hash.error();

  std::vector<Entry> chain;
  for (auto index = static_cast<std::uint32_t>(hash.out_param); true; index = chain.back().group.next) {
    Encoded<MulticastGroup> bytes{};
    if (const Errno error = commands_.run({Opcode::READ_MGM, index}, {}, bytes).error(); error != Errno::ok)
      return error;
    chain.push_back({index, decode<MulticastGroup>(bytes)});
    if (chain.back().group.gid == group || chain.back().group.next == 0) return chain;
  }
}

Errno MulticastTable::write(const Entry& entry) {
  return commands_.run({Opcode::WRITE_MGM, entry.index}, encode(entry.group)).error();
}

Errno MulticastTable::attach(Gid group, Qpn qpn) {
  const Turn turn(changing_, "the multicast table");
  Result<std::vector<Entry>> chain = read_chain(group);
  if (!chain) return chain.error();
  Entry& last = chain->back();
  if (last.group.gid == group) {
    auto* const place = std::ranges::find_if(last.group.members, [&](const MulticastGroup::Member& member) {
      return !member.valid || member.qpn == qpn;
    });
    if (place == last.group.members.end()) return Errno::enomem;
    *place = {true, qpn};
    return write(last);
  }

  const auto with_one_member = [&](std::uint32_t next) {
    return MulticastGroup{next, group, {{{true, qpn}}}};
  };
  for (const Entry& entry : *chain) {
    if (!entry.group.members.front().valid) return write({entry.index, with_one_member(entry.group.next)});
  }
  if (next_spare_ == 1U << layout_.log_multicast_entries) return Errno::enomem;
  last.group.next = next_spare_++;
  const Errno error = write({last.group.next, with_one_member(0)});
  return error != Errno::ok ? error : write(last);
}

Errno MulticastTable::detach(Gid group, Qpn qpn) {
  const Turn turn(changing_, "the multicast table");
  Result<std::vector<Entry>> chain = read_chain(group);
  if (!chain) return chain.error();
  Entry& last = chain->back();
  auto& members = last.group.members;
  const auto is_it = [&](const MulticastGroup::Member& member) { return member.valid && member.qpn == qpn; };
  if (last.group.gid != group || std::ranges::none_of(members, is_it)) return Errno::einval;
  std::fill(std::remove_if(members.begin(), members.end(), is_it), members.end(), MulticastGroup::Member{});
  return write(last);
}

}  // namespace hcasim

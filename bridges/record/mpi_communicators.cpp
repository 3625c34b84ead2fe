#include "bridges/record/mpi_communicators.hpp"

#include "traces/stable_hash.hpp"

namespace hcasim::record {

void LoggedCommunicators::begin(const LogEntry& entry) {
  const Communicator world{.members = Members::first(static_cast<std::uint32_t>(entry.on.size))};
  const Communicator self{.id = child_communicator_id(Communicator::world_id, 0),
                          .members = Members({entry.number})};
  handles_[entry.on.handle] = std::make_shared<Communicator>(world);
  handles_[entry.on.other] = std::make_shared<Communicator>(self);
}

void LoggedCommunicators::define(const LogEntry& entry, std::span<const std::uint64_t> ranks) {
  forget(entry.on.handle);
  if (ranks.size() < entry.number || std::find(ranks.begin(), ranks.end(), foreign_rank) != ranks.end())
    return;
  const Members local({ranks.begin(), ranks.begin() + entry.number});
  const Members remote({ranks.begin() + entry.number, ranks.end()});
  const bool is_inter = remote.size() > 0;
  // The two sides of an intercommunicator have different parents, and see its groups the other way round.
  const std::shared_ptr<const Communicator> parent = is_inter ? nullptr : find(entry.on.queue);
  const std::uint32_t parent_id = parent ? parent->id : Communicator::world_id;
  const std::uint64_t members_hash = local.hash() + remote.hash();
  const std::uint64_t number = ++made_[{parent_id, members_hash}];
  handles_[entry.on.handle] = std::make_shared<Communicator>(
      Communicator{.id = child_communicator_id(parent_id, fold_hash(members_hash, {number})),
                   .members = is_inter ? remote : local});
}

std::shared_ptr<const Communicator> LoggedCommunicators::find(std::uint64_t handle) const {
  const auto found = handles_.find(handle);
  return found == handles_.end() ? nullptr : found->second;
}

}  // namespace hcasim::record

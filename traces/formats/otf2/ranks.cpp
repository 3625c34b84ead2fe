#include "traces/formats/otf2/ranks.hpp"

#include <set>

#include "traces/limits.hpp"
#include "traces/reading/fields.hpp"

namespace hcasim::traces {

void Otf2Ranks::define_group(std::uint64_t id, Otf2Group group) {
  if (group.members.size() > max_ranks) throw BadRecord("found a group of more ranks than the limit");
  if (group.kind == Otf2Group::Kind::world) {
    world_size_ = static_cast<std::uint32_t>(group.members.size());
    for (Rank rank = 0; rank < world_size_; ++rank) rank_of_process_[process_of(group.members[rank])] = rank;
  } else if (group.kind == Otf2Group::Kind::self) {
    groups_[id] = {};
  } else {
    const std::set<std::uint64_t> distinct(group.members.begin(), group.members.end());
    if (distinct.size() < group.members.size() || (!distinct.empty() && *distinct.rbegin() >= max_ranks))
      throw BadRecord("found a group that repeats a rank or has one past the limit, expected distinct ranks");
    groups_[id] = {Members({group.members.begin(), group.members.end()}), group.events_use_world_ranks};
  }
}

void Otf2Ranks::define_communicator(std::uint64_t id, std::uint64_t group) {
  if (const auto found = groups_.find(group); found != groups_.end()) communicators_[id] = found->second;
}

std::uint64_t Otf2Ranks::process_of(std::uint64_t location) const {
  // Without definitions: Score-P puts the rank in the low half of a location's number.
  const auto found = process_of_.find(location);
  return found == process_of_.end() ? location & 0xFFFF'FFFF : found->second;
}

std::optional<Rank> Otf2Ranks::rank_of(std::uint64_t location) const {
  const std::uint64_t process = process_of(location);
  if (const auto found = rank_of_process_.find(process); found != rank_of_process_.end())
    return found->second;
  // Tracers number the processes by rank.
  if (world_size_ == 0 && process < max_ranks) return static_cast<Rank>(process);
  return std::nullopt;
}

Communicator Otf2Ranks::communicator(std::uint64_t id, Rank rank) const {
  // An archive numbers the communicators of all ranks together, the world among them.
  Communicator communicator{.id = static_cast<std::uint32_t>(id + 1)};
  if (const auto found = communicators_.find(id); found != communicators_.end())
    communicator.members = found->second.members ? *found->second.members : Members({rank});
  return communicator;
}

std::optional<Rank> Otf2Ranks::world_rank(std::uint64_t id, Rank rank, std::uint64_t number) const {
  const auto found = communicators_.find(id);
  if (found == communicators_.end() || number >= max_ranks) return std::nullopt;
  if (found->second.events_use_world_ranks) return static_cast<Rank>(number);
  return communicator(id, rank).world_rank(static_cast<std::int64_t>(number));
}

}  // namespace hcasim::traces

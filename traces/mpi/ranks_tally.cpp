#include "traces/mpi/ranks_tally.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "traces/limits.hpp"
#include "traces/mpi/collectives.hpp"
#include "traces/mpi/rank_list.hpp"
#include "traces/stable_hash.hpp"

namespace hcasim {

std::uint64_t RanksSummary::all_collectives() const {
  std::uint64_t all = 0;
  for (const auto& [op, count] : collectives) all += count;
  return all;
}

namespace traces {

std::uint64_t hash_of_collective(const CollectiveCall& call) {
  std::uint64_t hash =
      fold_hash(call.members.hash(), {static_cast<std::uint64_t>(call.op), call.root, call.size});
  for (const std::uint64_t size : call.sizes) hash = fold_hash(hash, {size});
  for (const std::uint64_t size : call.receive_sizes) hash = fold_hash(hash, {size});
  return hash;
}

void RanksTally::add(const Event& event) {
  if (event.process == summary_.processes.size())
    summary_.processes.push_back({source_.rank_of(event.process)});
  RanksSummary::Process& process = summary_.processes.at(event.process);
  ++process.events;
  if (event.kind == EventKind::io) ++(event.peer ? summary_.ios_with_peer : ios_without_peer_);
  if (event.kind == EventKind::empty_message) ++summary_.empty_messages;
  // Readers give peers and collectives only to a process that has a rank.
  if (event.peer) add_message(process.rank.value(), *event.peer, event.size);
  if (event.collective) add_collective(process.rank.value(), *event.collective);
}

void RanksTally::add_message(Rank rank, Rank peer, std::uint64_t size) {
  summary_.largest_message = std::max(summary_.largest_message, size);
  const std::pair<Rank, Rank> pair = std::minmax(rank, peer);
  if (!pairs_.insert(std::uint64_t{pair.first} << 32 | pair.second).second) return;
  summary_.pairs.push_back(pair);
  named_.insert({rank, peer});
}

void RanksTally::add_collective(Rank rank, const CollectiveCall& call) {
  ++summary_.collectives[call.op];
  largest_communicator_ = std::max(largest_communicator_, call.members.size());
  if (known_members_.insert(call.members.hash()).second)
    named_.insert(call.members.ranks().begin(), call.members.ranks().end());
  if (call.members.size() > max_talking_members) return;

  constexpr std::size_t most_known_parts = 65'536;
  if (known_parts_.size() == most_known_parts) known_parts_.clear();
  if (!known_parts_.insert(fold_hash(hash_of_collective(call), {rank})).second) return;
  for (const CollectiveStep& step : collective_steps(call, rank)) {
    for (const CollectiveTransfer& transfer : step) add_message(rank, transfer.peer, transfer.size);
  }
}

RanksSummary RanksTally::finish() && {
  if (!named_.empty()) {
    const std::uint32_t declared = source_.recording().world_size;
    summary_.world_size = std::max(declared, *named_.rbegin() + 1);
    for (RanksSummary::Process& process : summary_.processes) {
      if (!process.rank || *process.rank < summary_.world_size) continue;
      if (declared == 0) {
        summary_.world_size = *process.rank + 1;
      } else {
        process.rank.reset();
      }
    }
  }
  std::sort(summary_.pairs.begin(), summary_.pairs.end());
  summary_.unmatched = source_.unmatched();
  summary_.why_not_talking = why_not_talking();
  return std::move(summary_);
}

std::string RanksTally::why_not_talking() const {
  if (named_.empty()) return "The trace's I/Os name no peer.";
  if (std::string fault = fault_in_ranks(); !fault.empty()) return fault;
  if (ios_without_peer_ > 0) {
    return fmt::format("Some I/Os name no peer: {} of {}.", ios_without_peer_,
                       ios_without_peer_ + summary_.ios_with_peer);
  }
  if (largest_communicator_ > max_talking_members) {
    return fmt::format("A collective has {} members, more than the limit of {}.", largest_communicator_,
                       max_talking_members);
  }
  return source_.recording().report.unpaired;
}

std::string RanksTally::fault_in_ranks() const {
  std::set<Rank> present;
  for (const RanksSummary::Process& process : summary_.processes) {
    if (!process.rank) return "The trace holds a process that is no MPI rank.";
    if (!present.insert(*process.rank).second)
      return fmt::format("The trace holds two processes that are both rank {}.", *process.rank);
  }
  std::vector<Rank> missing;
  std::set_difference(named_.begin(), named_.end(), present.begin(), present.end(),
                      std::back_inserter(missing));
  if (missing.empty()) return {};
  constexpr std::size_t longest_list = 60;
  std::string list = rank_list_text(missing);
  if (list.size() > longest_list) list = list.substr(0, list.rfind(',', longest_list)) + " and more";
  return fmt::format("The trace holds only {} of {} ranks, and lacks {} {}.", present.size(),
                     summary_.world_size, missing.size() == 1 ? "rank" : "ranks", list);
}

}  // namespace traces
}  // namespace hcasim

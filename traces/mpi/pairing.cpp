#include "traces/mpi/pairing.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <utility>

#include "traces/stable_hash.hpp"

namespace hcasim::traces {
namespace {

/// In a trace of one rank nothing is ever matched, and memory must not grow with its length.
constexpr std::size_t most_unmatched_kept = 1'000'000;

bool parts_agree(const CollectiveCall& a, const CollectiveCall& b) {
  if (a.op != b.op || a.root != b.root) return false;
  const bool sizes_are_each_ranks_own =
      a.op == CollectiveOp::gatherv || a.op == CollectiveOp::scatterv || a.op == CollectiveOp::alltoallv;
  return sizes_are_each_ranks_own || (a.size == b.size && a.sizes == b.sizes);
}

std::string described_part(const CollectiveCall& call, Rank rank) {
  std::string text = fmt::format("rank {} calls {}", rank, collective_name(call.op));
  std::string_view lead = " of ";
  for (const std::uint64_t size : call.sizes) text += fmt::format("{}{}", std::exchange(lead, ","), size);
  if (call.sizes.empty()) text += fmt::format(" of {}", call.size);
  text += " bytes";
  return has_root(call.op) ? fmt::format("{} with root {}", text, call.root) : text;
}

}  // namespace

void Pairing::add(Event& event, Rank rank) {
  if (event.peer) add_message(event, rank);
  if (event.collective) add_collective(event, rank);
}

std::uint64_t Pairing::unmatched() const {
  std::uint64_t count = open_.size();
  for (const auto& [channel, surplus] : surplus_sends_)
    count += static_cast<std::uint64_t>(std::abs(surplus));
  return count;
}

void Pairing::add_message(const Event& message, Rank rank) {
  const bool sends = message.direction == Direction::write;
  const Rank sender = sends ? rank : *message.peer;
  const Rank receiver = sends ? *message.peer : rank;
  const auto channel = surplus_sends_.try_emplace(fold_hash(0, {sender, receiver, message.match})).first;
  channel->second += sends ? 1 : -1;
  if (channel->second == 0 || surplus_sends_.size() > most_unmatched_kept) surplus_sends_.erase(channel);
}

void Pairing::add_collective(Event& event, Rank rank) {
  // All members make a communicator's calls in the same order.
  CollectiveCall call = *event.collective;
  const std::uint64_t communicator = fold_hash(call.members.hash(), {event.match});
  const std::uint64_t number = ++calls_made_[fold_hash(communicator, {rank})];
  call.id = fold_hash(communicator, {number});
  event.collective = SharedCollective(std::move(call));

  const CollectiveCall& part = *event.collective;
  const auto entry = open_.try_emplace(part.id, OpenCollective{event.collective, rank}).first;
  OpenCollective& open = entry->second;
  if (disagreement_.empty() && !parts_agree(*open.first_part, part)) {
    disagreement_ =
        fmt::format("The ranks disagree on collective {} of a communicator: {}, and {}.", number,
                    described_part(*open.first_part, open.first_rank), described_part(part, rank));
  }
  if (++open.joined == part.members.size() || open_.size() > most_unmatched_kept) open_.erase(entry);
}

}  // namespace hcasim::traces

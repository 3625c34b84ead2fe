#pragma once

#include <set>
#include <unordered_set>

#include "traces/reading/trace_source.hpp"

namespace hcasim::traces {

/// Gathers the RanksSummary from the events of one pass.
class RanksTally {
 public:
  explicit RanksTally(const TraceSource& source) : source_(source) {}

  void add(const Event& event);
  /// Once the source has ended.
  RanksSummary finish() &&;

 private:
  void add_message(Rank rank, Rank peer, std::uint64_t size);
  void add_collective(Rank rank, const CollectiveCall& call);
  std::string why_not_talking() const;
  std::string fault_in_ranks() const;

  const TraceSource& source_;
  RanksSummary summary_;
  std::uint64_t ios_without_peer_ = 0;
  std::uint32_t largest_communicator_ = 0;
  std::set<Rank> named_;  ///< The ranks that communicate, their peers and their fellow members.
  std::unordered_set<std::uint64_t> pairs_;
  // Hashes of what has been dealt with, since programs repeat themselves.
  std::unordered_set<std::uint64_t> known_members_;
  std::unordered_set<std::uint64_t> known_parts_;
};

/// Of all that decides a part's messages.
std::uint64_t hash_of_collective(const CollectiveCall& call);

}  // namespace hcasim::traces

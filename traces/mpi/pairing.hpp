#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>

#include "traces/event.hpp"

namespace hcasim::traces {

/// Follows which sends, receives and collectives have not yet met their other ends.
class Pairing {
 public:
  /// Takes each event of `rank` in turn, and gives a collective its id.
  void add(Event& event, Rank rank);

  /// Sends and receives without their other end, and collectives that some member has not joined. Past a
  /// million of either it is a lower bound.
  std::uint64_t unmatched() const;
  /// A sentence on the first collective whose members disagree; empty if there is none.
  const std::string& disagreement() const { return disagreement_; }

 private:
  struct OpenCollective {
    SharedCollective first_part;
    Rank first_rank = 0;
    std::uint32_t joined = 0;
  };

  void add_message(const Event& message, Rank rank);
  void add_collective(Event& event, Rank rank);

  // The keys are hashes.
  std::unordered_map<std::uint64_t, std::int64_t> surplus_sends_;  ///< By sender, receiver and match.
  std::unordered_map<std::uint64_t, std::uint64_t> calls_made_;    ///< By rank and communicator.
  std::unordered_map<std::uint64_t, OpenCollective> open_;         ///< By id.
  std::string disagreement_;
};

}  // namespace hcasim::traces

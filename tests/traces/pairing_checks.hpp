#pragma once

#include <fmt/core.h>

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "tests/support/catch.hpp"
#include "traces/mpi/collectives.hpp"
#include "traces/trace.hpp"

// For the tests of all that makes MPI traces.

namespace hcasim::test {

/// The sizes of the messages from a sender to a receiver with one match, in order, as each end has them.
class Channels {
 public:
  void add(Rank rank, Direction direction, Rank peer, std::uint64_t match, std::uint64_t size) {
    if (direction == Direction::write) {
      sent[{rank, peer, match}].push_back(size);
    } else {
      received[{peer, rank, match}].push_back(size);
    }
  }

  using Sizes = std::map<std::tuple<Rank, Rank, std::uint64_t>, std::vector<std::uint64_t>>;
  Sizes sent;
  Sizes received;
};

/// A trace's events, sorted out by rank.
struct RankEvents {
  explicit RankEvents(const TraceInput& input) : summary(summarize_trace(input)) {
    const std::unique_ptr<EventSource> source = open_trace(input);
    for (Event event; source->next(event);)
      of[summary.ranks.processes.at(event.process).rank.value()].push_back(event);
  }

  /// Each send, in collectives too, has a receive of its size.
  void check_all_paired() const {
    INFO(summary.ranks.why_not_talking);
    CHECK(summary.ranks.can_talk());
    CHECK(summary.ranks.unmatched == 0);
    Channels channels;
    for (const auto& [rank, events] : of) {
      for (const Event& event : events) {
        if (event.peer) channels.add(rank, event.direction, *event.peer, event.match, event.size);
        if (!event.collective) continue;
        for (const CollectiveStep& step : collective_steps(*event.collective, rank)) {
          for (const CollectiveTransfer& one : step)
            channels.add(rank, one.direction, one.peer, event.collective->id, one.size);
        }
      }
    }
    CHECK_FALSE(channels.sent.empty());
    CHECK(channels.sent == channels.received);
  }

  /// "w10>1/7" sends 10 bytes to rank 1 with tag 7, and "r10<?" has no peer. "&" marks what is asynchronous.
  /// "bcast8@2[0,2]" has root 2 and members 0 and 2.
  std::string calls(Rank rank) const {
    std::string text;
    for (const Event& event : of.at(rank)) {
      const std::string call = described(event);
      if (!call.empty()) text += fmt::format("{}{}{}", text.empty() ? "" : " ", call, event.async ? "&" : "");
    }
    return text;
  }

  TraceSummary summary;
  std::map<Rank, std::vector<Event>> of;

 private:
  static std::string listed(const auto& numbers) {
    std::string text;
    for (const std::uint64_t number : numbers) text += fmt::format("{}{}", text.empty() ? "" : ",", number);
    return text;
  }

  static std::string described(const Event& event) {
    if (event.kind == EventKind::wait) return "wait";
    if (const SharedCollective& call = event.collective) {
      return fmt::format("{}{}{}[{}]", collective_name(call->op),
                         call->sizes.empty() ? std::to_string(call->size) : listed(call->sizes),
                         has_root(call->op) ? fmt::format("@{}", call->root) : "",
                         listed(call->members.ranks()));
    }
    if (event.kind != EventKind::io && event.kind != EventKind::empty_message) return {};
    const std::string peer = event.peer ? fmt::format("{}/{}", *event.peer, event.match & 0xFFFF'FFFF) : "?";
    return event.direction == Direction::write ? fmt::format("w{}>{}", event.size, peer)
                                               : fmt::format("r{}<{}", event.size, peer);
  }
};

}  // namespace hcasim::test

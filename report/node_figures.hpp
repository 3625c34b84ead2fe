#pragma once

#include <array>
#include <string>
#include <string_view>

#include "studies/comparison.hpp"

// What a result says of its server, its single nodes and its ranks.

namespace hcasim {

/// Null where ranks talk to each other, and in a result that the first release stored.
const NodeResult* server_of(const RunResult& result);
/// One node's figures in the shape of a whole result, so that they can be reported in the same way.
RunResult figures_of(const NodeResult& node);
/// Whether a comparison reports its server: some run has several clients, or a server that differs.
bool shows_server(const Comparison& comparison);
/// Whether its clients could write to more of the server's memory than an I/O's own, or for longer.
bool server_opens_memory(const RunResult& result);
/// "bus 99%".
std::string busiest_resource(const NodeResult& node);

/// The rank whose last call returns last, so that its time is the program's. Null if there are no ranks.
const RankResult* last_rank(const RunResult& result);

/// One of the three parts of a rank's time.
struct TimePart {
  std::string_view name;
  double RankResult::* us = nullptr;
};

inline constexpr std::array<TimePart, 3> time_parts{{{"compute", &RankResult::compute_us},
                                                     {"waiting", &RankResult::waiting_us},
                                                     {"registration", &RankResult::registration_us}}};

const TimePart& longest_part(const RankResult& rank);

/// A name from `utilization` as it is shown: ranks are no clients.
std::string shown_resource(const RunResult& result, const std::string& name);
/// The same for the bottleneck. For ranks that no resource limits, it is the last one's longest part.
std::string shown_bottleneck(const RunResult& result);

}  // namespace hcasim

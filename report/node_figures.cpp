#include "report/node_figures.hpp"

#include <algorithm>

#include "report/text_table.hpp"
#include "studies/arrangement.hpp"

namespace hcasim {

const NodeResult* server_of(const RunResult& result) {
  return !result.nodes.empty() && result.nodes.back().is_server() ? &result.nodes.back() : nullptr;
}

RunResult figures_of(const NodeResult& node) {
  return {.ios = node.ios,
          .bytes = node.bytes,
          .setup_us = node.setup_us,
          .pinned_bytes_max = node.pinned_bytes_max,
          .mtt_entries_max = node.mtt_entries_max,
          .reserved_address_bytes_max = node.reserved_address_bytes_max,
          .throughput_mb_s = node.throughput_mb_s,
          .cpu_us_per_io = node.cpu_us_per_io,
          .commands = node.commands,
          .counters = node.counters,
          .safety = node.safety};
}

bool server_opens_memory(const RunResult& result) {
  const NodeResult* server = server_of(result);
  return server != nullptr && server->safety.writable;
}

bool shows_server(const Comparison& comparison) {
  const bool is_exposed =
      std::any_of(comparison.results.begin(), comparison.results.end(), server_opens_memory);
  return is_exposed || std::any_of(comparison.jobs.begin(), comparison.jobs.end(), [](const Job& job) {
           return !ranks_talk(job) &&
                  (client_count(job.config) > 1 || !server_differences(job.config).empty());
         });
}

std::string busiest_resource(const NodeResult& node) {
  // An engine also counts as busy while it waits for the bus or the link, so it would hide them.
  const auto load = [](const auto& resource) {
    return resource.first.ends_with("_engine") ? 0 : resource.second;
  };
  const auto busiest = std::max_element(node.utilization.begin(), node.utilization.end(),
                                        [&](const auto& a, const auto& b) { return load(a) < load(b); });
  if (busiest == node.utilization.end() || busiest->second == 0) return "-";
  return busiest->first + " " + percent_text(busiest->second);
}

const RankResult* last_rank(const RunResult& result) {
  if (result.ranks.empty()) return nullptr;
  return &*std::max_element(result.ranks.begin(), result.ranks.end(),
                            [](const RankResult& a, const RankResult& b) { return a.run_us < b.run_us; });
}

const TimePart& longest_part(const RankResult& rank) {
  return *std::max_element(time_parts.begin(), time_parts.end(),
                           [&](const TimePart& a, const TimePart& b) { return rank.*a.us < rank.*b.us; });
}

std::string shown_resource(const RunResult& result, const std::string& name) {
  constexpr std::string_view client = "client_";
  if (result.ranks.empty() || !name.starts_with(client)) return name;
  return "rank_" + name.substr(client.size());
}

std::string shown_bottleneck(const RunResult& result) {
  const RankResult* last = last_rank(result);
  if (last != nullptr && !result.utilization.contains(result.bottleneck))
    return std::string(longest_part(*last).name);
  return shown_resource(result, result.bottleneck);
}

}  // namespace hcasim

#include "testbench/results/node_totals.hpp"

#include <algorithm>

namespace hcasim {
namespace {

void raise_to(auto& kept, auto value) { kept = std::max(kept, value); }

void add_commands(CommandTotals& sum, const CommandTotals& more) {
  sum.count += more.count;
  const double weight = static_cast<double>(more.count) / static_cast<double>(sum.count);
  sum.mean_us += (more.mean_us - sum.mean_us) * weight;
  for (std::size_t i = 0; i < sum.phases_us.size(); ++i)
    sum.phases_us[i] += (more.phases_us[i] - sum.phases_us[i]) * weight;
}

void add_cache(CacheResult& sum, const CacheResult& more) {
  sum.entries = std::max(sum.entries, more.entries);
  sum.hits += more.hits;
  sum.payload_misses += more.payload_misses;
  sum.ring_misses += more.ring_misses;
  sum.miss_us += more.miss_us;
  for (std::size_t i = 0; i < sum.causes.size(); ++i) sum.causes[i] += more.causes[i];
  if (!sum.curve) {
    sum.curve = more.curve;
  } else if (more.curve) {
    for (std::size_t i = 0; i < sum.curve->size(); ++i) (*sum.curve)[i].misses += (*more.curve)[i].misses;
  }
}

void add_client(RunResult& result, const NodeResult& node) {
  result.ios += node.ios;
  result.bytes += node.bytes;
  const double weight = result.per_io(node.ios);
  result.safety.linger_us_mean += (node.safety.linger_us_mean - result.safety.linger_us_mean) * weight;
  result.safety.raise_linger_to(node.safety);
  raise_to(result.safety.excess_bytes_max, node.safety.excess_bytes_max);
  result.safety.writable |= node.safety.writable;
  raise_to(result.setup_us, node.setup_us);
  result.pinned_bytes_max += node.pinned_bytes_max;
  result.mtt_entries_max += node.mtt_entries_max;
  result.reserved_address_bytes_max += node.reserved_address_bytes_max;
  for (std::size_t i = 0; i < result.counters.size(); ++i) result.counters[i] += node.counters[i];
  for (const auto& [name, totals] : node.commands) add_commands(result.commands[name], totals);
}

/// Every result has the same names, so where there is no server its resources are idle.
void add_utilization(RunResult& result, const NodeResult& node) {
  result.utilization.try_emplace("server_write_lock", 0);
  for (const auto& [name, share] : node.utilization) {
    if (name == "link") {
      raise_to(result.utilization[name], share);
      continue;
    }
    raise_to(result.utilization["server_" + name], node.is_server() ? share : 0);
    if (!node.is_server()) raise_to(result.utilization["client_" + name], share);
  }
}

/// A node without I/Os, such as a rank that only joins collectives, gives all of its time as that of one.
double client_cpu_us_per_io(const RunResult& result) {
  const auto at_least_one = [](std::uint64_t ios) {
    return static_cast<double>(std::max<std::uint64_t>(ios, 1));
  };
  double per_io = 0;
  for (const NodeResult& node : result.nodes) {
    if (!node.is_server()) per_io += node.cpu_us_per_io * (at_least_one(node.ios) / at_least_one(result.ios));
  }
  return per_io;
}

std::optional<Fairness> fairness_of(std::span<const NodeResult> nodes) {
  std::vector<double> rates;
  double sum = 0;
  double sum_of_squares = 0;
  for (const NodeResult& node : nodes) {
    if (node.role != "client" || node.ios == 0) continue;
    rates.push_back(node.throughput_mb_s);
    sum += node.throughput_mb_s;
    sum_of_squares += node.throughput_mb_s * node.throughput_mb_s;
  }
  if (rates.size() < 2 || sum == 0) return std::nullopt;
  const auto [slowest, fastest] = std::minmax_element(rates.begin(), rates.end());
  return Fairness{sum * sum / (static_cast<double>(rates.size()) * sum_of_squares), *slowest, *fastest};
}

}  // namespace

void add_up_nodes(RunResult& result) {
  for (const NodeResult& node : result.nodes) {
    if (!node.is_server()) add_client(result, node);
    add_utilization(result, node);
    result.safety.wrong_page_accesses += node.safety.wrong_page_accesses;
    result.safety.violations += node.safety.violations;
    for (const auto& [name, cache] : node.caches)
      add_cache(result.caches[node.is_server() ? "server" : "client"][name], cache);
  }
  for (auto& [side, caches] : result.caches) {
    for (auto& [name, cache] : caches) cache.derive(result.ios);
  }
  result.cpu_us_per_io = client_cpu_us_per_io(result);
  result.fairness = fairness_of(result.nodes);
}

}  // namespace hcasim

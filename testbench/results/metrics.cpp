#include "testbench/results/metrics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "testbench/results/node_totals.hpp"

namespace hcasim {
namespace {

constexpr std::uint64_t sampled_ios = 8;
constexpr double nearly_full = 0.8;
/// Rounds of a closed loop after which its queue has moved to the slower of two bottlenecks.
constexpr std::uint64_t rounds_to_settle = 32;

/// An engine also counts as busy while it waits for the bus or link, so it is named only if nothing else is
/// full.
std::string name_bottleneck(const std::map<std::string, double>& utilization, std::string_view idle_cause) {
  constexpr double loaded = 0.7;
  const auto busiest = [&](bool with_engines) {
    std::pair<std::string, double> best{"", -1};
    for (const auto& [name, share] : utilization) {
      if (share > best.second && (with_engines || !name.ends_with("_engine"))) best = {name, share};
    }
    return best;
  };
  if (const auto [name, share] = busiest(false); share >= nearly_full) return name;
  if (const auto [name, share] = busiest(true); share >= loaded) return name;
  return std::string(idle_cause);
}

/// Whether a second resource is within a tenth of one that is nearly full.
bool has_two_bottlenecks(const std::map<std::string, double>& utilization) {
  std::vector<double> shares{0, 0};
  for (const auto& [name, share] : utilization) {
    if (!name.ends_with("_engine")) shares.push_back(share);
  }
  std::sort(shares.rbegin(), shares.rend());
  return shares[0] >= nearly_full && shares[1] >= 0.9 * shares[0];
}

}  // namespace

void Metrics::on_io(const IoRecord& io) {
  const std::uint64_t first_sample = (plan_.count - std::min(plan_.count, sampled_ios)) / 2;
  if (ios_ >= first_sample && samples_.size() < sampled_ios) samples_.push_back(io);
  ++ios_;
  if (io.failed) ++failed_;
  in_flight_us_ += (io.finished - io.issued).us();

  // A warm-up asks for the latencies of a loop that is under way. Its first round finds every queue empty,
  // and no new I/O competes with its last.
  const bool has_steady_rounds = plan_.follow_warmup && plan_.depth != 0 && plan_.count >= 3 * plan_.depth;
  if (has_steady_rounds && (io.issued == start_ || ios_ + plan_.depth > plan_.count)) return;
  ++timed_ios_;
  for (std::size_t i = 0; i < io.phases.size(); ++i) phases_ps_[i] += static_cast<double>(io.phases[i].ps);
  latencies_.add(io.finished - io.issued);
}

void Metrics::fill(RunResult& result, Time end, double waited_us) const {
  add_up_nodes(result);
  const Time elapsed = std::max(end - start_, Time{1});
  result.failed_ios = failed_;
  result.sim_seconds = elapsed.seconds();
  result.throughput_mb_s = static_cast<double>(result.bytes) / elapsed.us();
  fill_latencies(result);
  const bool mostly_waited = waited_us > elapsed.us() / 2;
  result.bottleneck =
      name_bottleneck(result.utilization, plan_.depth != 0 || mostly_waited ? "depth" : "arrivals");
  if (is_too_short(result)) {
    result.notes.push_back(
        fmt::format("the measured window is short: {} I/Os at a depth of {}, so rates may be "
                    "more than 5% below a long run's; use more I/Os",
                    ios_, plan_.depth));
  } else if (plan_.follow_warmup && ios_ < rounds_to_settle * plan_.depth &&
             has_two_bottlenecks(result.utilization)) {
    result.notes.emplace_back(
        "two resources are about as busy, and the queue is slow to settle at one of them, so the CPU time "
        "may be more than 5% off a long run's; use more I/Os");
  }
}

void Metrics::fill_latencies(RunResult& result) const {
  const auto timed_ios = static_cast<double>(std::max<std::uint64_t>(timed_ios_, 1));
  for (std::size_t i = 0; i < phases_ps_.size(); ++i)
    result.breakdown_us[i] = phases_ps_[i] / 1e6 / timed_ios;
  result.latency_us = {std::accumulate(result.breakdown_us.begin(), result.breakdown_us.end(), 0.0),
                       latencies_.quantile(0.5).us(), latencies_.quantile(0.99).us(), latencies_.max().us()};
  for (const double share :
       {0.0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999, 1.0})
    result.latency_quantiles.push_back({share, latencies_.quantile(share).us()});

  for (const IoRecord& io : samples_) {
    SampleIo& sample = result.sample_ios.emplace_back(SampleIo{(io.issued - start_).us()});
    std::transform(io.phases.begin(), io.phases.end(), sample.phases_us.begin(),
                   [](Time phase) { return phase.us(); });
  }
}

/// A closed loop starts and ends empty. That can have cost it no more than the share of the run for which
/// neither a resource nor the loop itself was full, and no more than one round.
bool Metrics::is_too_short(const RunResult& result) const {
  constexpr double tolerance = 0.05;
  constexpr double fewest_rounds = 3;
  if (plan_.depth == 0) return false;
  const auto depth = static_cast<double>(plan_.depth);
  const double rounds = static_cast<double>(ios_) / depth;
  double fullest = in_flight_us_ / depth / (result.sim_seconds * 1e6);
  for (const auto& [name, share] : result.utilization) fullest = std::max(fullest, share);
  return rounds < fewest_rounds || std::min(1 - fullest, 1 / rounds) > tolerance;
}

}  // namespace hcasim

#include "testbench/results/metrics.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace hcasim {
namespace {

constexpr std::uint64_t sampled_ios = 8;

/// An engine also counts as busy while it waits for the bus or link, so it is named only if nothing else is
/// full.
std::string name_bottleneck(const std::map<std::string, double>& utilization, std::string_view idle_cause) {
  constexpr double nearly_full = 0.8;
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

/// A warm-up asks for the latencies of a loop that is under way, and the first round finds every queue empty.
std::uint64_t first_timed_io(const MeasuredIos& plan) {
  const bool skips_a_round = plan.before != 0 && plan.count >= 2ULL * plan.depth;
  return plan.before + 1 + (skips_a_round ? plan.depth : 0);
}

}  // namespace

Metrics::Metrics(Cluster& nodes, MeasuredIos plan, ExtraResources extra)
    : nodes_(nodes),
      extra_(std::move(extra)),
      plan_(plan),
      first_timed_(first_timed_io(plan)),
      first_sample_(plan.before + (plan.count - std::min(plan.count, sampled_ios)) / 2 + 1),
      polled_at_last_wait_(nodes.client().cpu.polling()),
      start_(read()) {
  nodes.client().probe.listen(*this);
}

void Metrics::set_program_waits(bool waits) {
  if (std::exchange(program_waits_, waits) == waits) return;
  const Time polled = nodes_.client().cpu.polling();
  if (waits) polled_meanwhile_ += polled - polled_at_last_wait_;
  polled_at_last_wait_ = polled;
}

Metrics::Reading Metrics::read() const {
  const Cpu& cpu = nodes_.client().cpu;
  const Time not_for_io =
      polled_meanwhile_ + (program_waits_ ? Time{} : cpu.polling() - polled_at_last_wait_);
  Reading reading{cpu.now(), cpu.busy() - not_for_io, {}};
  for (std::uint32_t node = 0; node < nodes_.size(); ++node) {
    for (const ResourceUse& use : nodes_.resources(node)) {
      const std::string name = fmt::format("{}_{}", nodes_.node(node).basename(), use.name);
      reading.resources.push_back({use.name == "link" ? use.name : name, use.busy});
    }
  }
  for (const ResourceUse& use : extra_()) reading.resources.push_back(use);
  for (std::size_t i = 0; i < reading.counters.size(); ++i)
    reading.counters[i] = nodes_.client().probe.counted(static_cast<Counter>(i));
  return reading;
}

void Metrics::on_command(const CommandRecord& command) {
  CommandSums& sums = commands_[command.name];
  ++sums.count;
  for (std::size_t i = 0; i < command.phases.size(); ++i) sums.phases_us[i] += command.phases[i].us();
}

void Metrics::on_io(const IoRecord& io) {
  const auto number = static_cast<std::uint64_t>(io.io);
  ++ios_;
  if (io.failed) {
    ++failed_;
  } else {
    bytes_ += io.bytes;
  }
  in_flight_us_ += (io.finished - io.issued).us();
  if (number - first_sample_ < sampled_ios) samples_.push_back(io);
  if (number < first_timed_) return;
  ++timed_ios_;
  for (std::size_t i = 0; i < io.phases.size(); ++i) phases_ps_[i] += static_cast<double>(io.phases[i].ps);
  latencies_.add(io.finished - io.issued);
}

/// A closed loop starts and ends empty. That can have cost it no more than the share of the run for which
/// neither a resource nor the loop itself was full, and no more than one round.
bool Metrics::is_too_short(const RunResult& result) const {
  constexpr double tolerance = 0.05;
  constexpr double fewest_rounds = 3;
  if (plan_.depth == 0) return false;
  const double rounds = static_cast<double>(ios_) / plan_.depth;
  double fullest = in_flight_us_ / plan_.depth / (result.sim_seconds * 1e6);
  for (const auto& [name, share] : result.utilization) fullest = std::max(fullest, share);
  return rounds < fewest_rounds || std::min(1 - fullest, 1 / rounds) > tolerance;
}

void Metrics::fill(RunResult& result) const {
  const Reading end = read();
  const Time elapsed = std::max(end.time - start_.time, Time{1});
  const auto ios = static_cast<double>(std::max<std::uint64_t>(ios_, 1));
  result.ios = ios_;
  result.failed_ios = failed_;
  result.bytes = bytes_;
  result.sim_seconds = elapsed.seconds();
  result.throughput_mb_s = static_cast<double>(bytes_) / elapsed.us();
  result.cpu_us_per_io = (end.cpu - start_.cpu).us() / ios;

  const auto timed_ios = static_cast<double>(std::max<std::uint64_t>(timed_ios_, 1));
  for (std::size_t i = 0; i < phases_ps_.size(); ++i)
    result.breakdown_us[i] = phases_ps_[i] / 1e6 / timed_ios;
  result.latency_us = {std::accumulate(result.breakdown_us.begin(), result.breakdown_us.end(), 0.0),
                       latencies_.quantile(0.5).us(), latencies_.quantile(0.99).us(), latencies_.max().us()};
  for (const double share :
       {0.0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999, 1.0}) {
    result.latency_quantiles.push_back({share, latencies_.quantile(share).us()});
  }
  for (const IoRecord& io : samples_) {
    SampleIo& sample = result.sample_ios.emplace_back(SampleIo{(io.issued - start_.time).us()});
    std::transform(io.phases.begin(), io.phases.end(), sample.phases_us.begin(),
                   [](Time phase) { return phase.us(); });
  }

  for (const auto& [name, sums] : commands_) {
    CommandTotals& totals = result.commands[std::string(name)];
    totals.count = sums.count;
    for (std::size_t i = 0; i < sums.phases_us.size(); ++i) {
      totals.phases_us[i] = sums.phases_us[i] / static_cast<double>(sums.count);
      totals.mean_us += totals.phases_us[i];
    }
  }
  for (std::size_t i = 0; i < end.counters.size(); ++i)
    result.counters[i] = end.counters[i] - start_.counters[i];
  for (std::size_t i = 0; i < end.resources.size(); ++i) {
    result.utilization[end.resources[i].name] =
        std::max(end.resources[i].busy - start_.resources[i].busy, Time{}).us() / elapsed.us();
  }
  result.bottleneck = name_bottleneck(result.utilization, plan_.depth != 0 ? "depth" : "arrivals");
  if (is_too_short(result)) {
    result.notes.push_back(
        fmt::format("the measured window is short: {} I/Os at a depth of {}, so rates may be "
                    "more than 5% below a long run's; use more I/Os",
                    ios_, plan_.depth));
  }
}

}  // namespace hcasim

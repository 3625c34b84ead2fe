#include "testbench/results/metrics.hpp"

#include <algorithm>
#include <numeric>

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

}  // namespace

Metrics::Metrics(NodePair& nodes, std::uint64_t warmup, std::uint64_t total, ExtraResources extra)
    : nodes_(nodes),
      extra_(std::move(extra)),
      warmup_(warmup),
      first_sample_(warmup + (total - warmup - std::min(total - warmup, sampled_ios)) / 2 + 1),
      start_(read()) {
  nodes.client.probe.listen(*this);
}

Metrics::Reading Metrics::read() const {
  Reading reading{nodes_.client.cpu.now(), nodes_.client.cpu.busy(), nodes_.resources()};
  for (const ResourceUse& use : extra_()) reading.resources.push_back(use);
  for (std::size_t i = 0; i < reading.counters.size(); ++i)
    reading.counters[i] = nodes_.client.probe.counted(static_cast<Counter>(i));
  return reading;
}

void Metrics::on_command(const CommandRecord& command) {
  if (warmup_ != 0) return;
  CommandSums& sums = commands_[command.name];
  ++sums.count;
  for (std::size_t i = 0; i < command.phases.size(); ++i) sums.phases_us[i] += command.phases[i].us();
}

void Metrics::on_io(const IoRecord& io) {
  if (warmup_ != 0) {
    if (--warmup_ == 0) start_ = read();
    return;
  }
  ++ios_;
  io.failed ? ++failed_ : bytes_ += io.bytes;
  for (std::size_t i = 0; i < io.phases.size(); ++i) phases_ps_[i] += static_cast<double>(io.phases[i].ps);
  latencies_.add(io.finished - io.issued);
  if (static_cast<std::uint64_t>(io.io) - first_sample_ < sampled_ios) samples_.push_back(io);
}

void Metrics::fill(RunResult& result, std::string_view idle_cause) const {
  const Reading end = read();
  const Time elapsed = std::max(end.time - start_.time, Time{1});
  const auto ios = static_cast<double>(std::max<std::uint64_t>(ios_, 1));
  result.ios = ios_;
  result.failed_ios = failed_;
  result.bytes = bytes_;
  result.sim_seconds = elapsed.seconds();
  result.throughput_mb_s = static_cast<double>(bytes_) / elapsed.us();
  result.cpu_us_per_io = (end.cpu - start_.cpu).us() / ios;

  for (std::size_t i = 0; i < phases_ps_.size(); ++i) result.breakdown_us[i] = phases_ps_[i] / 1e6 / ios;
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
  result.bottleneck = name_bottleneck(result.utilization, idle_cause);
}

}  // namespace hcasim

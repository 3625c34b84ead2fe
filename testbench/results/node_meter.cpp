#include "testbench/results/node_meter.hpp"

#include <algorithm>
#include <utility>

namespace hcasim {
namespace {

CacheResult cache_result(const CacheCounts& start, const CacheCounts& end, std::uint64_t ios) {
  CacheResult cache{.entries = end.entries,
                    .hits = end.hits - start.hits,
                    .payload_misses = end.payload_misses - start.payload_misses,
                    .ring_misses = end.ring_misses - start.ring_misses,
                    .miss_us = (end.miss_time - start.miss_time).us()};
  for (std::size_t i = 0; i < cache.causes.size(); ++i) cache.causes[i] = end.causes[i] - start.causes[i];
  cache.derive(ios);
  if (end.misses_by_size.empty()) return cache;
  std::vector<CurvePoint>& curve = cache.curve.emplace();
  for (std::size_t i = 0; i < end.misses_by_size.size(); ++i)
    curve.push_back({std::uint64_t{end.line_entries} << i, end.misses_by_size[i] - start.misses_by_size[i]});
  return cache;
}

}  // namespace

NodeMeter::NodeMeter(Cluster& cluster, std::uint32_t node, int waiting, SoftwareResources software)
    : cluster_(cluster),
      number_(node),
      node_(cluster.node(node)),
      software_(std::move(software)),
      waiting_(waiting),
      polled_at_last_wait_(node_.cpu.polling()),
      start_(read()) {
  cluster.node(node).probe.listen(*this);
}

void NodeMeter::mark_wait(bool begins) {
  waited_us_ = waited_us();
  waiting_changed_ = sim_now();
  const bool was_waiting = waiting_ != 0;
  waiting_ += begins ? 1 : -1;
  if (was_waiting == (waiting_ != 0)) return;
  const Time polled = node_.cpu.polling();
  if (begins) polled_meanwhile_ += polled - polled_at_last_wait_;
  polled_at_last_wait_ = polled;
}

Time NodeMeter::cpu_time() const {
  const Time polled_lately = waiting_ != 0 ? Time{} : node_.cpu.polling() - polled_at_last_wait_;
  return node_.cpu.busy() - polled_meanwhile_ - polled_lately;
}

std::optional<double> NodeMeter::steady_cpu_us_per_io() const {
  if (round_ == 0 || made_.ios / round_ < 3) return std::nullopt;
  const std::uint64_t ios = (made_.ios / round_ - 2) * round_;
  return (cpu_a_round_ago_ - cpu_after_first_round_).us() / static_cast<double>(ios);
}

NodeMeter::Reading NodeMeter::read() const {
  Reading reading{sim_now(), cpu_time(), cluster_.resources(number_)};
  for (const ResourceUse& use : software_()) reading.resources.push_back(use);
  for (std::size_t i = 0; i < reading.counters.size(); ++i)
    reading.counters[i] = node_.probe.counted(static_cast<Counter>(i));
  for (std::size_t i = 0; i < reading.caches.size(); ++i)
    reading.caches[i] = node_.probe.cache(static_cast<CacheId>(i));
  return reading;
}

void NodeMeter::on_command(const CommandRecord& command) {
  CommandSums& sums = commands_[command.name];
  ++sums.count;
  for (std::size_t i = 0; i < command.phases.size(); ++i) sums.phases_us[i] += command.phases[i].us();
}

void NodeMeter::on_io(const IoRecord& io) {
  ++made_.ios;
  if (!io.failed) made_.bytes += io.bytes;
  last_io_ = std::max(last_io_, io.finished);
  latency_us_ += (io.finished - io.issued).us();
  if (round_ == 0 || made_.ios % round_ != 0) return;
  cpu_a_round_ago_ = std::exchange(cpu_after_latest_round_, cpu_time());
  if (made_.ios == round_) cpu_after_first_round_ = cpu_after_latest_round_;
}

void NodeMeter::on_service(const ServiceRecord& service) {
  if (service.is_last) ++served_.ios;
  if (!service.failed) served_.bytes += service.length;
}

void NodeMeter::fill(NodeResult& result) const {
  const Reading end = read();
  const Volume& traffic = result.is_server() ? served_ : made_;
  const auto since_start = [&](Time time) { return std::max(time - start_.time, Time{1}).us(); };
  const auto ios = static_cast<double>(std::max<std::uint64_t>(traffic.ios, 1));
  result.ios = traffic.ios;
  result.bytes = traffic.bytes;
  result.throughput_mb_s =
      static_cast<double>(traffic.bytes) / since_start(result.is_server() ? end.time : last_io_);
  result.latency_us_mean = latency_us_ / ios;
  result.cpu_us_per_io = steady_cpu_us_per_io().value_or((end.cpu - start_.cpu).us() / ios);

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
  for (std::size_t i = 0; i < end.caches.size(); ++i)
    result.caches[std::string(cache_specs()[i].name)] =
        cache_result(start_.caches[i], end.caches[i], result.ios);
  for (std::size_t i = 0; i < end.resources.size(); ++i) {
    const Time busy = std::max(end.resources[i].busy - start_.resources[i].busy, Time{});
    result.utilization[end.resources[i].name] = busy.us() / since_start(end.time);
  }
}

}  // namespace hcasim

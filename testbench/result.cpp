#include "testbench/result.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace hcasim {
namespace {

template <auto member>
double field(const RunResult& result) {
  return static_cast<double>(result.*member);
}

template <auto group, auto member>
double field(const RunResult& result) {
  return static_cast<double>(result.*group.*member);
}

std::vector<ResultMetric> declare_metrics() {
  using R = RunResult;
  std::vector<ResultMetric> metrics{
      {"throughput_mb_s", "MB/s", "Payload rate; MB is 10^6 bytes", field<&R::throughput_mb_s>},
      {"cpu_us_per_io", "us", "Client CPU time for each I/O, polling included", field<&R::cpu_us_per_io>},
      {"latency_us.mean", "us", "Mean time from issuing an I/O to its return",
       field<&R::latency_us, &LatencySummary::mean>},
      {"latency_us.p50", "us", "Median latency, to within 1%", field<&R::latency_us, &LatencySummary::p50>},
      {"latency_us.p99", "us", "99th percentile of latency, to within 1%",
       field<&R::latency_us, &LatencySummary::p99>},
      {"latency_us.max", "us", "Longest latency", field<&R::latency_us, &LatencySummary::max>},
      {"ios", "count", "I/Os as the workload gave them, before any splitting", field<&R::ios>},
      {"failed_ios", "count", "Those that could not be registered or transferred", field<&R::failed_ios>},
      {"bytes", "bytes", "Payload of the I/Os that succeeded", field<&R::bytes>},
      {"sim_seconds", "s", "Simulated length of the run; in dependent replay, the program's run time",
       field<&R::sim_seconds>},
      {"setup_us", "us", "What the mode takes before the first I/O", field<&R::setup_us>},
      {"pinned_bytes_max", "bytes", "Most memory pinned at once", field<&R::pinned_bytes_max>},
      {"mtt_entries_max", "count", "Most MTT entries that the mode held at once", field<&R::mtt_entries_max>},
      {"reserved_address_bytes_max", "bytes", "Most address space kept from reuse",
       field<&R::reserved_address_bytes_max>},
      {"safety.excess_bytes_max", "bytes", "Most bytes that an I/O's keys reach outside its buffer",
       field<&R::safety, &Safety::excess_bytes_max>},
      {"safety.linger_us_mean", "us",
       "Mean time from an I/O's return until its keys are revoked, or the run ends",
       field<&R::safety, &Safety::linger_us_mean>},
      {"safety.linger_us_max", "us", "The longest such time", field<&R::safety, &Safety::linger_us_max>},
      {"safety.writable", "flag", "Whether the peer can write to what is left exposed",
       field<&R::safety, &Safety::writable>},
      {"safety.wrong_page_accesses", "count",
       "Bursts, on either node, that touched pages other than those the application meant",
       field<&R::safety, &Safety::wrong_page_accesses>},
      {"safety.violations", "count", "Bursts, on either node, that succeeded after their key was revoked",
       field<&R::safety, &Safety::violations>},
  };
  for (std::size_t i = 0; i < count_of<Phase>; ++i) {
    const MetricSpec& spec = phase_specs()[i];
    metrics.push_back({fmt::format("breakdown_us.{}", spec.name), spec.unit, spec.meaning,
                       [i](const R& result) { return result.breakdown_us[i]; }});
  }
  for (std::size_t i = 0; i < count_of<Counter>; ++i) {
    const MetricSpec& spec = counter_specs()[i];
    metrics.push_back({fmt::format("counters.{}", spec.name), spec.unit, spec.meaning,
                       [i](const R& result) { return static_cast<double>(result.counters[i]); }});
  }
  return metrics;
}

}  // namespace

std::uint64_t RunResult::command_count(const std::string& name) const {
  const auto found = commands.find(name);
  return found == commands.end() ? 0 : found->second.count;
}

double RunResult::commands_per_io() const {
  std::uint64_t total = 0;
  for (const auto& [name, command] : commands) total += command.count;
  return per_io(total);
}

std::optional<double> RunResult::hit_rate(Counter hits, Counter misses) const {
  const std::uint64_t lookups = counter(hits) + counter(misses);
  if (lookups == 0) return std::nullopt;
  return static_cast<double>(counter(hits)) / static_cast<double>(lookups);
}

std::span<const ResultMetric> result_metrics() {
  static const std::vector<ResultMetric> metrics = declare_metrics();
  return metrics;
}

const ResultMetric& find_metric(std::string_view name, const Location& where) {
  const std::string wanted = lower_case(name);
  std::vector<std::string> names;
  for (const ResultMetric& metric : result_metrics()) {
    if (metric.name == wanted || metric.name.ends_with("." + wanted)) return metric;
    names.push_back(metric.name);
  }
  throw InputError(where, unknown_name("metric", name, names));
}

std::string describe_resource(std::string_view name) {
  static const std::map<std::string_view, std::string_view> words{
      {"link", "the link"},
      {"arrivals", "the workload's own pace"},
      {"depth", "the number of I/Os in flight"},
      {"server_write_lock", "the server's serial write path"},
      {"cpu", "CPU"},
      {"firmware", "firmware processor"},
      {"tpt", "TPT"},
      {"table_memory", "DDR"},
      {"send_engine", "send engine"},
      {"receive_engine", "receive engine"},
      {"key_unit", "bind unit"},
      {"send_queue", "send queue, held by fences and key changes"}};
  const auto in_words = [&](std::string_view key) { return words.contains(key) ? words.at(key) : key; };
  const std::size_t split = name.find('_');
  if (words.contains(name) || split == std::string_view::npos) return std::string(in_words(name));
  return fmt::format("the {}'s {}", name.substr(0, split), in_words(name.substr(split + 1)));
}

}  // namespace hcasim

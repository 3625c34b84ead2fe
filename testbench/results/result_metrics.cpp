// The numbers of a result that can be named, each declared once.

#include <fmt/core.h>

#include "base/text.hpp"
#include "testbench/results/result.hpp"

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
      {"cpu_us_per_io", "us",
       "Client CPU time for each I/O, with polling while the program waits; the total if there are no I/Os",
       field<&R::cpu_us_per_io>},
      {"latency_us.mean", "us", "Mean time from issuing an I/O to its return",
       field<&R::latency_us, &LatencySummary::mean>},
      {"latency_us.p50", "us", "Median latency, to within 1%", field<&R::latency_us, &LatencySummary::p50>},
      {"latency_us.p99", "us", "99th percentile of latency, to within 1%",
       field<&R::latency_us, &LatencySummary::p99>},
      {"latency_us.max", "us", "Longest latency", field<&R::latency_us, &LatencySummary::max>},
      {"ios", "count", "I/Os as the workload gave them, before any splitting", field<&R::ios>},
      {"failed_ios", "count", "I/Os that could not be registered or transferred", field<&R::failed_ios>},
      {"bytes", "bytes", "Payload of the I/Os that succeeded", field<&R::bytes>},
      {"sim_seconds", "s", "Simulated length of the run; in dependent replay, the program's run time",
       field<&R::sim_seconds>},
      {"setup_us", "us", "Time that the mode takes to set up, before the first I/O", field<&R::setup_us>},
      {"pinned_bytes_max", "bytes", "Most memory pinned at once, summed over clients or ranks",
       field<&R::pinned_bytes_max>},
      {"mtt_entries_max", "count", "Most MTT entries that the mode held at once", field<&R::mtt_entries_max>},
      {"reserved_address_bytes_max", "bytes",
       "Most address space that pin_cache.coherence=reserve kept from reuse",
       field<&R::reserved_address_bytes_max>},
      {"safety.excess_bytes_max", "bytes", "Most bytes that an I/O's keys reach outside its buffer",
       field<&R::safety, &Safety::excess_bytes_max>},
      {"safety.linger_us_mean", "us",
       "Mean time from an I/O's return until its keys are revoked, or the run ends",
       field<&R::safety, &Safety::linger_us_mean>},
      {"safety.linger_us_max", "us",
       "Longest time from an I/O's return until its keys are revoked, or the run ends",
       field<&R::safety, &Safety::linger_us_max>},
      {"safety.keys_outlast_run", "flag",
       "Whether the key that lingered longest was still alive when the run ended",
       field<&R::safety, &Safety::keys_outlast_run>},
      {"safety.writable", "flag", "Whether the peer can write to what is left exposed",
       field<&R::safety, &Safety::writable>},
      {"safety.wrong_page_accesses", "count",
       "Bursts, on any node, that touched pages other than those the application meant",
       field<&R::safety, &Safety::wrong_page_accesses>},
      {"safety.violations", "count", "Bursts, on any node, that succeeded after their key was revoked",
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
  throw InputError(where, unknown_name("metric", name, names, "'hcasim list metrics'"));
}

}  // namespace hcasim

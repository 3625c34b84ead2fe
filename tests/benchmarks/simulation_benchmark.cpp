// What a simulated I/O costs in CPU time and memory. Each figure is the median of five runs.

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <sstream>

#include "base/text.hpp"
#include "testbench/configure.hpp"
#include "testbench/experiments/experiment.hpp"
#include "testbench/runner/job.hpp"
#include "testbench/runner/known_modes.hpp"

namespace hcasim {
namespace {

constexpr int runs = 5;

struct Usage {
  double cpu_ns = 0;
  double peak_mib = 0;
};

/// Of a child process that runs `body`, start-up included.
Usage usage_of(const std::function<void()>& body) {
  std::istringstream report(run_in_child([&] {
    body();
    rusage used{};
    ::getrusage(RUSAGE_SELF, &used);
    const auto ns = [](timeval time) {
      return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_usec) * 1e3;
    };
    return fmt::format("{} {}", ns(used.ru_utime) + ns(used.ru_stime),
                       static_cast<double>(used.ru_maxrss) / 1024);
  }));
  Usage usage;
  report >> usage.cpu_ns >> usage.peak_mib;
  return usage;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

Job job_of(const std::string& mode, std::uint64_t ios, const std::string& settings) {
  ConfigRequest request{.overrides = {{fmt::format("workload.ios={}", ios), {}}}};
  for (const std::string& assignment : split(settings, ' ')) {
    if (!assignment.empty()) request.overrides.push_back({assignment, {}});
  }
  return {.config = load_config(request), .mode = mode};
}

void add(const std::string& name, const std::string& mode, std::uint64_t ios,
         const std::string& settings = "", int repeats = runs) {
  benchmark::RegisterBenchmark(name.c_str(),
                               [=](benchmark::State& state) {
                                 const Job job = job_of(mode, ios, settings);
                                 std::vector<double> io_ns;
                                 double peak_mib = 0;
                                 while (state.KeepRunning()) {
                                   const Usage usage = usage_of([&] { simulate_here(job); });
                                   io_ns.push_back(usage.cpu_ns / static_cast<double>(ios));
                                   peak_mib = std::max(peak_mib, usage.peak_mib);
                                   state.SetIterationTime(usage.cpu_ns / 1e9);
                                 }
                                 state.counters = {{"ios_per_cpu_s", 1e9 / median(io_ns)},
                                                   {"peak_mib", peak_mib}};
                               })
      ->Iterations(repeats)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

/// Bring-up is the cost of a run of one I/O. An I/O's cost is the difference between two longer runs, so that
/// it leaves out what is paid once.
void add_cluster(int clients) {
  constexpr std::uint64_t ios = 100'000;
  const auto measure = [clients](benchmark::State& state) {
    const auto usage_with = [&](std::uint64_t count) {
      const Job job = job_of("fmr_pool", count, fmt::format("workload.clients={}", clients));
      return usage_of([&] { simulate_here(job); });
    };
    std::vector<double> io_ns, node_ms;
    double node_mib = 0;
    while (state.KeepRunning()) {
      node_ms.push_back(usage_with(1).cpu_ns / 1e6 / (clients + 1));
      const Usage shorter = usage_with(ios);
      const Usage longer = usage_with(3 * ios);
      io_ns.push_back((longer.cpu_ns - shorter.cpu_ns) / (2 * ios));
      node_mib = longer.peak_mib / (clients + 1);
      state.SetIterationTime(longer.cpu_ns / 1e9);
    }
    state.counters = {{"io_ns", median(io_ns)}, {"node_ms", median(node_ms)}, {"node_mib", node_mib}};
  };
  benchmark::RegisterBenchmark(fmt::format("clients/{}", clients).c_str(), measure)
      ->Iterations(runs)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

/// A run that draws the caches' curves, against the same run without.
void add_curves(const std::string& mode, std::uint64_t ios) {
  const auto measure = [=](benchmark::State& state) {
    Job job = job_of(mode, ios, "");
    std::vector<double> ratios;
    double peak_mib = 0;
    while (state.KeepRunning()) {
      job.cache_curves = false;
      const Usage plain = usage_of([&] { simulate_here(job); });
      job.cache_curves = true;
      const Usage with_curves = usage_of([&] { simulate_here(job); });
      ratios.push_back(with_curves.cpu_ns / plain.cpu_ns);
      peak_mib = with_curves.peak_mib;
      state.SetIterationTime(with_curves.cpu_ns / 1e9);
    }
    state.counters = {{"times_plain", median(ratios)}, {"peak_mib", peak_mib}};
  };
  benchmark::RegisterBenchmark(fmt::format("curves/{}/{}", mode, ios).c_str(), measure)
      ->Iterations(runs)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

/// The whole of a read_rate experiment with 1,280 QPs and 20 GiB in 4 KiB pages, set-up included.
void time_large_rig(benchmark::State& state) {
  const Trial trial{.experiment = &find_experiment("read_rate", {}),
                    .config = load_config({.adapter = "connectx5",
                                           .overrides = {{"bench.qps=1280"}, {"bench.footprint=20GiB"}}}),
                    .size = 64};
  while (state.KeepRunning()) {
    const Usage usage = usage_of([&] { trial.experiment->run(trial); });
    state.SetIterationTime(usage.cpu_ns / 1e9);
    state.counters = {{"peak_mib", usage.peak_mib}};
  }
}

/// Reads of 64 bytes on ConnectX-5 over 1,000 QPs, as the difference between two runs.
void time_small_reads(benchmark::State& state) {
  constexpr std::uint64_t reads = 200'000;
  Trial trial{.experiment = &find_experiment("read_rate", {}),
              .config = load_config({.adapter = "connectx5", .overrides = {{"bench.qps=1000"}}}),
              .size = 64};
  const auto cpu_ns_with = [&](std::uint64_t count) {
    trial.rdmas = count;
    return usage_of([&] { trial.experiment->run(trial); }).cpu_ns;
  };
  std::vector<double> rates;
  while (state.KeepRunning()) {
    const double seconds = (cpu_ns_with(2 * reads) - cpu_ns_with(reads)) / 1e9;
    rates.push_back(reads / seconds);
    state.SetIterationTime(seconds);
  }
  state.counters = {{"reads_per_cpu_s", median(rates)}};
  state.SetLabel(median(rates) >= 300'000 ? "" : "MISSES the target of 300,000");
}

void add_all() {
  for (const ModeInfo& mode : known_modes()) {
    const std::string name(mode.name);
    if (mode.applies(false) && name != as_recorded_name)
      add("mode/" + name, name, name == "fmr_pool" ? 100'000 : 30'000);
  }
  for (const int depth : {1, 1024}) {
    add(fmt::format("depth/{}", depth), "fmr_pool", 100'000,
        fmt::format("workload.depth={0} protocol.slots={0} fmr_pool.size=2048", depth));
  }
  for (const int entries : {16, 1 << 20}) {
    add(fmt::format("caches/{}", entries), "fmr_pool", 100'000,
        fmt::format("tpt.*_cache.entries={}", entries));
  }
  add("size/4KiB", "fmr_pool", 100'000, "workload.size=4KiB");
  add("size/1MiB", "fmr_pool", 3'000, "workload.size=1MiB");
  add("length/10000000", "fmr_pool", 10'000'000, "", 1);
  for (const int clients : {1, 16, 256, 1000}) add_cluster(clients);
  for (const std::uint64_t ios : {50'000, 500'000}) add_curves("fmr_pool", ios);
  add_curves("fmr", 30'000);
  for (auto* rig : {benchmark::RegisterBenchmark("large_rig", time_large_rig),
                    benchmark::RegisterBenchmark("small_reads", time_small_reads)})
    rig->Iterations(runs)->UseManualTime()->Unit(benchmark::kMillisecond);
}

}  // namespace
}  // namespace hcasim

int main(int argc, char** argv) {
  hcasim::add_all();
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}

// How many times as long a run takes when it writes a timeline. The files go to the temporary folder.

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "testbench/configure.hpp"
#include "testbench/runner/timeline_recorder.hpp"

namespace hcasim {
namespace {

constexpr int ios = 20'000;

rusage usage_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage;
}

/// The kernel's time for writing the file counts.
double cpu_seconds_of(const Job& job) {
  const auto so_far = [] {
    const rusage usage = usage_of_children();
    return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
  };
  const double before = so_far();
  run_job(job);
  return so_far() - before;
}

void record_timeline(benchmark::State& state, const std::string& mode, const std::string& ending) {
  const std::string path =
      std::filesystem::temp_directory_path() / fmt::format("hcasim-{}.{}", getpid(), ending);
  const Job plain{.config = load_config({.overrides = {{fmt::format("workload.ios={}", ios), {}}}}),
                  .mode = mode};
  Job recorded = plain;
  recorded.make_recorder = [&] { return make_timeline_recorder({{path}}); };

  double without = std::numeric_limits<double>::infinity();
  double with = without;
  while (state.KeepRunning()) {
    without = std::min(without, cpu_seconds_of(plain));
    const double seconds = cpu_seconds_of(recorded);
    with = std::min(with, seconds);
    state.SetIterationTime(seconds);
    state.counters["bytes_per_io"] = static_cast<double>(std::filesystem::file_size(path)) / ios;
    std::filesystem::remove(path);
  }
  state.counters["plain_us_per_io"] = without * 1e6 / ios;
  state.counters["ratio"] = with / without;
  state.SetLabel(with <= 2 * without ? "" : "MISSES the target of 2");
}

}  // namespace
}  // namespace hcasim

int main(int argc, char** argv) {
  for (const char* mode : {"reg_phys_mr", "fmr", "fmr_pool", "mw", "all_physical"}) {
    for (const char* ending : {"json", "vcd", "csv"}) {
      auto* run = benchmark::RegisterBenchmark(fmt::format("{}/{}", mode, ending).c_str(),
                                               hcasim::record_timeline, mode, ending);
      run->Unit(benchmark::kMillisecond)->UseManualTime()->Iterations(3);
    }
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
}

// What recording adds to a call. Each scenario of the tests' programs times a loop of calls, and runs once
// plainly and once under `hcasim record`; the difference is reported. The aim is under 1 us.

#include <benchmark/benchmark.h>
#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <filesystem>
#include <string>

namespace {

/// The number that the command prints, or 0.
double seconds_per_call(const std::string& command) {
  std::FILE* output = popen(command.c_str(), "r");
  if (output == nullptr) return 0;
  std::array<char, 64> line{};
  const bool printed = std::fgets(line.data(), line.size(), output) != nullptr;
  return pclose(output) == 0 && printed ? std::stod(line.data()) : 0;
}

void overhead(benchmark::State& state, const char* command) {
  const std::filesystem::path programs = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  setenv("PROGRAMS", programs.c_str(), 1);
  double plain = 0;
  for ([[maybe_unused]] auto iteration : state) {
    plain = seconds_per_call(command);
    const double recorded =
        seconds_per_call(fmt::format("\"$PROGRAMS\"/hcasim record -o /dev/null -- {} 2>/dev/null", command));
    if (plain == 0 || recorded == 0) return state.SkipWithError("build hcasim and bridges_tests first");
    state.SetIterationTime(recorded - plain);
  }
  state.counters["plain_ns"] = plain * 1e9;
}

void nine_runs(benchmark::internal::Benchmark* runs) {
  runs->UseManualTime()->Iterations(1)->Repetitions(9)->ReportAggregatesOnly();
}

BENCHMARK_CAPTURE(overhead, irecv_send_wait,
                  "mpirun --allow-run-as-root -np 1 --mca pml ob1 --mca btl self --mca oob_tcp_if_include lo "
                  "\"$PROGRAMS\"/mpi_scenarios time_messages")
    ->Apply(nine_runs);
BENCHMARK_CAPTURE(overhead, post_poll, "\"$PROGRAMS\"/loopback_scenarios time_work")->Apply(nine_runs);
BENCHMARK_CAPTURE(overhead, empty_poll, "\"$PROGRAMS\"/loopback_scenarios time_empty_poll")->Apply(nine_runs);
BENCHMARK_CAPTURE(overhead, reg_dereg, "\"$PROGRAMS\"/loopback_scenarios time_reg")->Apply(nine_runs);
BENCHMARK_CAPTURE(overhead, mmap_munmap, "\"$PROGRAMS\"/loopback_scenarios time_mmap")->Apply(nine_runs);
BENCHMARK_CAPTURE(overhead, malloc_free, "\"$PROGRAMS\"/loopback_scenarios time_malloc")->Apply(nine_runs);

}  // namespace

BENCHMARK_MAIN();

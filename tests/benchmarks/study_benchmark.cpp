// How long the largest studies keep their user waiting, by the wall clock.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <chrono>

#include "studies/comparison_study.hpp"

namespace hcasim {
namespace {

void time_against(benchmark::State& state, std::chrono::seconds target, const std::function<void()>& work) {
  std::chrono::duration<double> longest{};
  while (state.KeepRunning()) {
    const auto start = std::chrono::steady_clock::now();
    work();
    longest = std::max<std::chrono::duration<double>>(longest, std::chrono::steady_clock::now() - start);
  }
  state.SetLabel(longest < target ? "" : fmt::format("MISSES the target of {} s", target.count()));
}

/// The most configs and variants that `compare` takes.
void plan_largest_comparison(benchmark::State& state) {
  ComparisonRequest request{.configs = std::vector<std::string>(64, "tavor")};
  for (int depth = 1; depth <= 256; ++depth)
    request.modes.push_back(parse_mode_variants(fmt::format("fmr:workload.depth={}", depth), {}).front());
  time_against(state, std::chrono::seconds(2), [&] { benchmark::DoNotOptimize(plan_comparison(request)); });
}

/// `hcasim compare --robustness 50 -j 2`
void study_50_draws(benchmark::State& state) {
  const StudyProgress silent = [](std::string_view /*stage*/) {
    return [](std::size_t /*done*/, std::size_t /*all*/) {};
  };
  time_against(state, std::chrono::minutes(2), [&] {
    const ComparisonStudy study(plan_comparison({}), {.draws = 50, .parallel = 2}, silent);
  });
}

}  // namespace
}  // namespace hcasim

int main(int argc, char** argv) {
  benchmark::RegisterBenchmark("planning", hcasim::plan_largest_comparison)
      ->Iterations(3)
      ->Unit(benchmark::kSecond);
  benchmark::RegisterBenchmark("robustness", hcasim::study_50_draws)->Iterations(1)->Unit(benchmark::kSecond);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}

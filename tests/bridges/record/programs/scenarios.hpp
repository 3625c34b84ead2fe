#pragma once

#include <chrono>
#include <cstdio>
#include <map>
#include <string>

namespace hcasim::test {

using Scenarios = std::map<std::string, void (*)()>;

/// Prints an address that the test will look for in the trace.
inline void tell(const char* name, const void* address) {
  std::printf("%s %p\n", name, address);
  std::fflush(stdout);
}

/// For the benchmark: prints the mean seconds of one of the `calls` that `round` makes.
inline void time_calls(int calls, auto round) {
  constexpr int rounds = 100'000;
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < rounds; ++i) round();
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
  std::printf("%g\n", taken.count() / rounds / calls);
}

}  // namespace hcasim::test

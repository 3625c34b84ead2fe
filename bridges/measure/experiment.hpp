#pragma once

#include <string>
#include <vector>

#include "bridges/measure/far_end.hpp"

namespace hcasim::measure {

/// One row's conditions.
struct Trial {
  std::uint64_t size = 0;
  Pages pages = Pages::small;
  std::uint32_t qps = 1;
  std::uint64_t footprint = 0;
};

struct Samples {
  std::vector<double> values;
  /// What the model must be told to run the same, as KEY=VALUE.
  std::vector<std::string> settings;
  std::uint32_t depth = 0;
};

enum class Kind : std::uint8_t { registration, call, latency, bandwidth, rate };

/// It does what the experiment of `hcasim bench` with that name does.
struct Experiment {
  std::string name;
  Kind kind;
  Samples (*run)(const Device& device, FarEnd& far, const Trial& trial);
  std::vector<std::uint64_t> sizes{0};
  /// The model's parameters that its rows decide. Without any, they only check the model.
  std::vector<std::string> parameters;
};

std::vector<Experiment> call_experiments();
std::vector<Experiment> transfer_experiments();

/// In microseconds.
double time_of(auto action) {
  const Clock::time_point start = Clock::now();
  action();
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

/// Takes 101 samples, or as few as 9 if they are slow, after some that warm the caches.
std::vector<double> repeat(auto sample) {
  constexpr int warmups = 3;
  constexpr std::size_t least = 9;
  constexpr std::size_t most = 101;
  for (int i = 0; i < warmups; ++i) sample();
  const Clock::time_point enough = Clock::now() + std::chrono::milliseconds(20);
  std::vector<double> values;
  while (values.size() < least || (values.size() < most && Clock::now() < enough)) values.push_back(sample());
  return values;
}

}  // namespace hcasim::measure

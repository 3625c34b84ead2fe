#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/params/config.hpp"
#include "traces/timeline/timeline.hpp"

namespace hcasim::vm {

inline constexpr std::uint32_t max_guests = 32;

struct Options {
  Config config;
  std::uint32_t nodes = 0;
  std::vector<std::string> command;
  std::optional<std::string> kernel;
  Time timeout;  ///< For the command, on the guests' clock and on the wall clock.
  TimelineRequest timeline;
};

struct Outcome {
  int status = 0;  ///< That of the first guest whose command failed.
  std::string account;
};

/// Boots the guests, and runs the command in each until all have ended it. This elaborates SystemC, so a
/// process can do it only once. Throws InputError or SimulationError. No guest outlives it.
Outcome run_guests(const Options& options);

}  // namespace hcasim::vm

#pragma once

#include "testbench/runner/job.hpp"
#include "testbench/runner/known_modes.hpp"
#include "tests/support/rig.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {

inline RunResult run_mode(const std::string& mode, const std::vector<std::string>& overrides,
                          const std::string& adapter = "tavor", const std::string& workload = "nfs",
                          bool verify = false) {
  return run_job({.config = config_of(adapter, overrides, workload), .mode = mode, .verify = verify});
}

/// Every mode that a preset's consumer can use.
inline std::vector<std::string> modes_for(const Config& config) {
  std::vector<std::string> names;
  for (const ModeInfo& mode : known_modes()) {
    if (!why_mode_does_not_apply({.config = config, .mode = std::string(mode.name)}))
      names.emplace_back(mode.name);
  }
  return names;
}

inline double phase_us(const RunResult& result, Phase phase) {
  return result.breakdown_us[static_cast<std::size_t>(phase)];
}

}  // namespace hcasim::test

#pragma once

#include <span>
#include <string>

#include "studies/check.hpp"
#include "studies/sweep/sweep_result.hpp"
#include "studies/uncertainty.hpp"
#include "studies/verdict.hpp"

// Each function returns one HTML file that works offline. The same input gives the same bytes.

namespace hcasim {

struct ComparisonFindings {
  const Comparison& comparison;
  std::span<const Verdict> verdicts;  ///< One for each config; none for `run`.
  const Robustness* robustness = nullptr;
  std::span<const ModeSensitivity> sensitivities;
  std::string command;  ///< Reproduces it, as a shell must be given it.
};

/// For `compare`; and for `run`, whose single result also gets its resources, commands and counters.
std::string comparison_page(const ComparisonFindings& findings);
/// For one result that has its caches' curves.
std::string caches_page(const Comparison& comparison, const std::string& command);
std::string check_page(const CheckResult& check, const std::string& command);
std::string sweep_page(const SweepResult& sweep);

}  // namespace hcasim

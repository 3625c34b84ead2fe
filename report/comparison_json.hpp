#pragma once

#include <optional>
#include <span>
#include <string>

#include "studies/uncertainty.hpp"
#include "studies/verdict.hpp"

namespace hcasim {

std::string comparison_json(const Comparison& comparison, std::span<const Verdict> verdicts,
                            const std::optional<Robustness>& robustness = {},
                            std::span<const ModeSensitivity> sensitivity = {});
/// For one result that has its caches' curves.
std::string caches_json(const Comparison& comparison);

}  // namespace hcasim

#pragma once

#include <optional>
#include <span>
#include <string>

#include "studies/uncertainty.hpp"
#include "studies/verdict.hpp"

namespace hcasim {

/// The version of the JSON that `--json` prints. Fields may be added without changing it.
inline constexpr int json_schema = 1;

std::string comparison_json(const Comparison& comparison, std::span<const Verdict> verdicts,
                            const std::optional<Robustness>& robustness = {},
                            std::span<const ModeSensitivity> sensitivity = {});

}  // namespace hcasim

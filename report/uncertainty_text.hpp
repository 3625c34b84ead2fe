#pragma once

#include <span>
#include <string>

#include "studies/uncertainty.hpp"

namespace hcasim {

/// The parameters that a flip is tied to, or that the draws single out none.
std::string influences_text(const Ordering& ordering);

/// `results` are those of the comparison that was studied.
std::string robustness_text(const Robustness& robustness, std::span<const RunResult> results);
std::string sensitivity_text(std::span<const ModeSensitivity> modes, std::span<const RunResult> results);
/// "2000 I/Os each".
std::string draw_length_text(const Robustness& robustness);

}  // namespace hcasim

#pragma once

#include <span>
#include <string>

#include "studies/uncertainty.hpp"

namespace hcasim {

std::string robustness_text(const Robustness& robustness);
std::string sensitivity_text(std::span<const ModeSensitivity> modes);

}  // namespace hcasim

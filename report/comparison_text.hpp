#pragma once

#include <span>
#include <string>

#include "report/findings.hpp"

namespace hcasim {

/// What `compare` prints, with one verdict for each config; and what `run` prints.
std::string comparison_text(const Comparison& comparison, std::span<const Verdict> verdicts,
                            const std::string& further_sections = "");
std::string run_text(const Comparison& comparison);
/// For one result that has its caches' curves.
std::string caches_text(const Comparison& comparison);

}  // namespace hcasim

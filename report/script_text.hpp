#pragma once

#include <string>

#include "testbench/script/transcript.hpp"

namespace hcasim {

/// Each step with its time, outcome and commands, and then the verdict. Of a `repeat` it shows the first and
/// the last pass, and whatever failed or alarmed the audit in between.
std::string script_text(const script::Transcript& transcript);

}  // namespace hcasim

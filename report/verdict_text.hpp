#pragma once

#include <string>
#include <vector>

#include "studies/verdict.hpp"

namespace hcasim {

/// The verdict in short paragraphs: the recommendation, the same among the safe modes, and the fastest.
std::vector<std::string> verdict_sentences(const Verdict& verdict);

/// What a mode's keys do that they need not, to follow "Its keys". Empty if they leave nothing exposed.
std::string exposure_phrase(const Safety& safety);

}  // namespace hcasim

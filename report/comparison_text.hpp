#pragma once

#include <string>
#include <vector>

#include "studies/comparison.hpp"
#include "studies/verdict.hpp"

namespace hcasim {

/// A mode's label, with "(what-if)" where it needs hardware that the card lacks.
std::string shown_mode(const RunResult& result);

/// The verdict, in a sentence or two.
std::vector<std::string> verdict_sentences(const Verdict& verdict);
/// Where a mode's time goes, in one sentence.
std::string explain(const RunResult& result);
/// Which results rest on what: fitted, assumed or what-if.
std::vector<std::string> trust_notes(const Comparison& comparison);

/// What `compare` prints, with one verdict for each config; and what `run` prints.
std::string comparison_text(const Comparison& comparison, std::span<const Verdict> verdicts,
                            const std::string& further_sections = "");
std::string run_text(const Comparison& comparison);

}  // namespace hcasim

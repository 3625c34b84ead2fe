#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "studies/verdict.hpp"

// What a comparison says, on the terminal and on the page alike.

namespace hcasim {

/// A mode's label, with "(what-if)" where it needs hardware that the card lacks.
std::string shown_mode(const RunResult& result);

/// The verdict, in a sentence or two.
std::vector<std::string> verdict_sentences(const Verdict& verdict);
/// Where a mode's time goes, in one sentence.
std::string explain(const RunResult& result);
/// What to know about single runs, which modes were left out, and what `--verify` found.
std::vector<std::string> comparison_notes(const Comparison& comparison);
/// Which results rest on what: fitted, assumed or what-if.
std::vector<std::string> trust_notes(const Comparison& comparison);

/// How much faster it is than the same mode in `baseline`, or than the only result there. None if there is no
/// such result.
std::optional<double> gain_over(std::span<const RunResult> baseline, const RunResult& result,
                                Ranking ranking);

/// What a mode costs up front and leaves exposed.
struct ExposureColumn {
  std::string_view heading;       ///< For a terminal,
  std::string_view page_heading;  ///< and with more room.
  std::string (*cell)(const RunResult&) = nullptr;
};

/// Without those that say nothing of these results.
std::vector<ExposureColumn> exposure_columns(std::span<const RunResult> results);

}  // namespace hcasim

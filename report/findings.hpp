#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/figures.hpp"
#include "report/verdict_text.hpp"

// What a comparison says, on the terminal and on the page alike.

namespace hcasim {

/// "3 of 10 I/Os failed: …", and the bytes that `--verify` found wrong. Empty if nothing went wrong.
std::string fault_text(const RunResult& result);
/// The same for every run, in sentences. They come before all else.
std::vector<std::string> comparison_faults(const Comparison& comparison);
/// Where a mode's time goes, to follow "it is".
std::string explain(const RunResult& result);
/// What to know about single runs, which modes were left out, and what `--verify` found.
std::vector<std::string> comparison_notes(const Comparison& comparison);
/// For each result that hangs on an unidentified split: its range, and why.
std::vector<std::string> range_notes(const Comparison& comparison, const NamedConfig& named);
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

/// Whose figures those are, where there are several clients or ranks; otherwise empty.
std::string exposure_scope(std::span<const RunResult> results);
/// Without those that say nothing of these results.
std::vector<ExposureColumn> exposure_columns(std::span<const RunResult> results);

}  // namespace hcasim

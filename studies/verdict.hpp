#pragma once

#include <span>
#include <string>
#include <vector>

#include "studies/comparison.hpp"
#include "studies/requirement.hpp"

namespace hcasim {

/// What "fastest" means. At recorded times every mode that keeps up has the same throughput, so latency
/// decides.
enum class Ranking : std::uint8_t { throughput, latency };

/// Higher is better.
double score_of(const RunResult& result, Ranking ranking);
/// What the score comes from, in MB/s or microseconds; and that metric's name.
double figure_of(const RunResult& result, Ranking ranking);
std::string_view metric_of(Ranking ranking);

/// Scores that differ by no more than this share are level.
inline constexpr double close_margin = 0.01;

/// Each is null if no mode qualifies. One that failed I/Os or moved wrong data never does.
struct Verdict {
  Ranking ranking = Ranking::throughput;
  const RunResult* fastest = nullptr;
  /// Leaves nothing exposed, or meets the requirements if there are any.
  const RunResult* fastest_safe = nullptr;
  /// The same among modes that the real hardware can run, where the winner is a what-if.
  const RunResult* fastest_real = nullptr;
  const RunResult* fastest_safe_real = nullptr;
  std::vector<const RunResult*> close_behind;  ///< Within 1% of the fastest.
  std::string terms;                           ///< The requirements; empty if there were none.
};

Verdict judge(std::span<const RunResult> results, Ranking ranking,
              std::span<const Requirement> requirements = {});

Ranking ranking_for(const Config& config);
std::span<const RunResult> results_on(const Comparison& comparison, const std::string& config);
/// One for each config. They point into the comparison.
std::vector<Verdict> judge(const Comparison& comparison, std::span<const Requirement> requirements = {});

}  // namespace hcasim

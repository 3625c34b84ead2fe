#pragma once

#include <span>
#include <string>
#include <vector>

#include "studies/comparison.hpp"

namespace hcasim {

/// A term that a mode must meet: "excess_bytes_max<4KiB".
struct Requirement {
  enum class Relation : std::uint8_t { less, at_most, equal, at_least, greater, unequal };

  std::string text;
  const ResultMetric* metric = nullptr;
  Relation relation = Relation::equal;
  double bound = 0;

  bool met_by(const RunResult& result) const;
};

/// Reads a comma list. Throws InputError.
std::vector<Requirement> parse_requirements(std::string_view list, const Location& where);

/// What "fastest" means. At recorded times every mode that keeps up has the same throughput, so latency
/// decides.
enum class Ranking : std::uint8_t { throughput, latency };

/// Higher is better.
double score_of(const RunResult& result, Ranking ranking);

/// Each is null if no mode qualifies. One that failed I/Os or moved wrong data never does.
struct Verdict {
  Ranking ranking = Ranking::throughput;
  const RunResult* fastest = nullptr;
  const RunResult* fastest_safe =
      nullptr;  ///< Leaves nothing exposed, or meets the requirements if there are any.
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

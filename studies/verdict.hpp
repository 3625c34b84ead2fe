#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "studies/comparison.hpp"
#include "studies/requirement.hpp"

namespace hcasim {

/// What "fastest" means. At recorded times every mode that keeps up has the same throughput, so latency
/// decides; a program that waits for its own I/Os is judged by how long it runs.
enum class Ranking : std::uint8_t { throughput, latency, run_time };

Ranking ranking_for(const Config& config);
/// Higher is better.
double score_of(const RunResult& result, Ranking ranking);
/// What the score comes from, in MB/s, microseconds or seconds; and that metric's name.
double figure_of(const RunResult& result, Ranking ranking);
std::string_view metric_of(Ranking ranking);

/// Scores, or CPU times, that differ by no more than this share are level.
inline constexpr double close_margin = 0.01;

/// All that a verdict needs to know of a run.
struct Standing {
  double score = 0;
  double cpu_us_per_io = 0;
  bool sound = false;  ///< It failed no I/O and moved no wrong data.
  bool real = false;   ///< It is no what-if.
  bool safe = false;   ///< It meets the requirements or, without any, leaves nothing exposed.
};

Standing standing_of(const RunResult& result, Ranking ranking, std::span<const Requirement> requirements);
std::vector<Standing> standings_of(std::span<const RunResult> results, Ranking ranking,
                                   std::span<const Requirement> requirements);

/// Which of the sound runs may win.
struct Contest {
  bool real_only = false;
  bool safe_only = false;

  bool admits(const Standing& run) const {
    return run.sound && (run.real || !real_only) && (run.safe || !safe_only);
  }
};

/// The indices of the fastest run and of those level with it, fastest first.
std::vector<std::size_t> level_with_fastest(std::span<const Standing> runs, Contest contest);
/// The same among the real modes, with the one that takes least CPU first. That one is recommended.
std::vector<std::size_t> shortlist_of(std::span<const Standing> runs, bool safe_only);

/// Whether different modes ran, and each only copied its data into messages, so that they were not compared.
bool nothing_was_registered(std::span<const RunResult> results);

/// In how many draws of `--robustness` each mode was recommended. The empty name stands for no mode.
using RecommendationTally = std::map<std::string, std::uint32_t>;

struct Recommendation {
  const RunResult* mode = nullptr;      ///< Null if no real mode qualifies.
  std::vector<const RunResult*> level;  ///< The others that are as fast, and take more CPU.
  /// Those that may be faster, where a result hangs on a split that the data cannot identify.
  std::vector<const RunResult*> may_be_faster;
  RecommendationTally draws;  ///< Empty without `--robustness`.
};

/// Each pointer is null if no mode qualifies. One that failed I/Os or moved wrong data never does.
struct Verdict {
  Ranking ranking = Ranking::throughput;
  Recommendation recommended;
  /// Among those that leave nothing exposed, or meet the requirements if there are any.
  Recommendation recommended_safe;
  const RunResult* fastest = nullptr;
  const RunResult* fastest_safe = nullptr;
  /// The same without the what-ifs.
  const RunResult* fastest_real = nullptr;
  const RunResult* fastest_safe_real = nullptr;
  std::vector<const RunResult*> close_behind;  ///< Within 1% of the fastest.
  bool nothing_registered = false;
  std::string terms;  ///< The requirements; empty if there were none.
};

Verdict judge(std::span<const RunResult> results, Ranking ranking,
              std::span<const Requirement> requirements = {}, std::span<const SplitRange> ranges = {});

std::span<const RunResult> results_on(const Comparison& comparison, const std::string& config);
/// One for each config. They point into the comparison.
std::vector<Verdict> judge(const Comparison& comparison, std::span<const Requirement> requirements = {});

}  // namespace hcasim

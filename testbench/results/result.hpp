#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/cache_counts.hpp"
#include "base/quantity.hpp"

namespace hcasim {

struct LatencySummary {
  double mean = 0;
  double p50 = 0;
  double p99 = 0;
  double max = 0;
};

struct Safety {
  std::uint64_t excess_bytes_max = 0;
  double linger_us_mean = 0;
  double linger_us_max = 0;
  bool writable = false;
  std::uint64_t wrong_page_accesses = 0;
  std::uint64_t violations = 0;
  bool keys_outlast_run = false;  ///< The longest linger was ended by the run, not by a revocation.

  /// Takes the other's longest linger, if that is the longer.
  void raise_linger_to(const Safety& other) {
    if (other.linger_us_max <= linger_us_max) return;
    linger_us_max = other.linger_us_max;
    keys_outlast_run = other.keys_outlast_run;
  }
  bool leaves_nothing_exposed() const {
    return excess_bytes_max == 0 && linger_us_max == 0 && wrong_page_accesses == 0 && violations == 0;
  }
};

struct CommandTotals {
  std::uint64_t count = 0;
  double mean_us = 0;
  std::array<double, count_of<CommandPhase>> phases_us{};
};

struct BackgroundResult {
  double alone_mb_s = 0;
  double throughput_mb_s = 0;
  double slowdown = 0;  ///< The share of its throughput that it lost.
};

struct VerifyResult {
  std::uint64_t checked_bytes = 0;
  std::uint64_t wrong_bytes = 0;
  std::uint64_t skipped_ios = 0;  ///< Their pages were in use by another I/O as well.
};

/// One I/O from the middle of a run, for drawing.
struct SampleIo {
  double issued_us = 0;
  std::array<double, count_of<Phase>> phases_us{};
};

/// The misses that a fully associative LRU cache of some size would have had.
struct CurvePoint {
  std::uint64_t entries = 0;
  std::uint64_t misses = 0;
};

/// One cache of one node, or of all the nodes of a side.
struct CacheResult {
  std::uint64_t entries = 0;  ///< On one node.
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
  double misses_per_io = 0;
  double hit_rate = 0;  ///< 0 if there were no lookups.
  std::uint64_t payload_misses = 0;
  std::uint64_t ring_misses = 0;
  std::array<std::uint64_t, count_of<MissCause>> causes{};
  double miss_us = 0;  ///< From the lookup until the line was there, summed over the misses.
  double miss_us_per_io = 0;
  std::optional<std::vector<CurvePoint>> curve;  ///< At each power of two, if the job asked for it.

  /// Sets the figures that follow from the counts.
  void derive(std::uint64_t ios);
};

/// By the names that `cache_specs` gives.
using CacheResults = std::map<std::string, CacheResult>;

/// What one node did.
struct NodeResult {
  std::string name;
  std::string role;       ///< "client", "server" or "rank".
  std::uint64_t ios = 0;  ///< Those that it made, or as a server served.
  std::uint64_t bytes = 0;
  double throughput_mb_s = 0;  ///< Up to its own last I/O.
  double latency_us_mean = 0;  ///< 0 for a server.
  double cpu_us_per_io = 0;
  double setup_us = 0;
  std::uint64_t footprint_bytes = 0;  ///< Of a server: the memory that holds its clients' data.
  std::uint64_t pinned_bytes_max = 0;
  std::uint64_t mtt_entries_max = 0;
  std::uint64_t reserved_address_bytes_max = 0;
  std::map<std::string, double> utilization;
  std::map<std::string, CommandTotals> commands;
  std::array<std::uint64_t, count_of<Counter>> counters{};
  CacheResults caches;
  Safety safety;

  bool is_server() const { return role == "server"; }
  std::uint64_t counter(Counter which) const { return counters[static_cast<std::size_t>(which)]; }
};

/// How one rank of an MPI program spent its time. The three parts add up to `run_us`.
struct RankResult {
  std::uint32_t rank = 0;
  std::string node;
  std::uint64_t ios = 0;
  std::uint64_t collectives = 0;
  double run_us = 0;
  double compute_us = 0;
  double waiting_us = 0;
  double registration_us = 0;
};

/// How evenly several clients were served, by their throughputs.
struct Fairness {
  double jain_index = 0;  ///< 1 if all are equal, and 1/N if one gets everything.
  double slowest_mb_s = 0;
  double fastest_mb_s = 0;
};

/// What one simulation found. Counts are those of all clients or ranks together, and leave out bring-up and
/// warm-up.
struct RunResult {
  std::string mode;    ///< With its overrides, as the user wrote it.
  std::string config;  ///< The adapter config's name.
  bool what_if = false;
  /// What the card or the protocol would have to allow, as a clause: "SRP carries no data in its messages".
  std::string what_if_reason;
  /// The limit that failed I/Os met, as a clause that names its parameter. Empty if none failed.
  std::string failure_cause;

  std::uint64_t ios = 0;
  std::uint64_t failed_ios = 0;
  std::uint64_t bytes = 0;
  double sim_seconds = 0;
  double setup_us = 0;
  std::uint64_t pinned_bytes_max = 0;
  std::uint64_t mtt_entries_max = 0;
  std::uint64_t reserved_address_bytes_max = 0;
  double throughput_mb_s = 0;
  double cpu_us_per_io = 0;
  LatencySummary latency_us;
  std::array<double, count_of<Phase>> breakdown_us{};
  std::string bottleneck;
  std::map<std::string, double> utilization;
  std::map<std::string, CommandTotals> commands;
  std::array<std::uint64_t, count_of<Counter>> counters{};
  Safety safety;
  std::optional<BackgroundResult> background;
  std::optional<VerifyResult> verify;
  /// Points on the latency distribution: the share of I/Os, and the latency that they did not exceed.
  std::vector<std::array<double, 2>> latency_quantiles;
  std::vector<SampleIo> sample_ios;
  /// What a reader should know before trusting it.
  std::vector<std::string> notes;
  std::vector<NodeResult> nodes;
  std::vector<RankResult> ranks;     ///< Empty unless ranks talk to each other.
  std::optional<Fairness> fairness;  ///< With several clients.
  /// Under "client" those of all clients or ranks, and under "server" the server's.
  std::map<std::string, CacheResults> caches;

  std::uint64_t counter(Counter which) const { return counters[static_cast<std::size_t>(which)]; }
  std::uint64_t command_count(const std::string& name) const;
  double per_io(std::uint64_t total) const {
    return ios == 0 ? 0 : static_cast<double>(total) / static_cast<double>(ios);
  }
  double commands_per_io() const;
  /// None if there were no lookups.
  std::optional<double> hit_rate(Counter hits, Counter misses) const;
};

/// A single number in a result.
struct ResultMetric {
  /// Its path in JSON, such as "latency_us.p99".
  std::string name;
  std::string_view unit;
  std::string_view meaning;
  std::function<double(const RunResult&)> get;
};

/// Every such number that all results have: the headlines, safety, then the phases and counters.
std::span<const ResultMetric> result_metrics();
/// By its path, or by the last part of that. Throws InputError.
const ResultMetric& find_metric(std::string_view name, const Location& where);

/// A resource's name in words, for a sentence: "the client's firmware processor".
std::string describe_resource(std::string_view name);

}  // namespace hcasim

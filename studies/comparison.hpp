#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "studies/split_range.hpp"
#include "testbench/configure.hpp"
#include "testbench/runner/job.hpp"

namespace hcasim {

/// A mode with overrides of its own: "fmr_pool:fmr.max_remaps=32767".
struct ModeVariant {
  std::string label;
  std::string mode;
  std::vector<Override> overrides;
};

/// Reads "a,b:KEY=VALUE:KEY=VALUE". Throws InputError.
std::vector<ModeVariant> parse_mode_variants(std::string_view list, const Location& where);
/// Reads "tavor,mine.toml". Throws InputError.
std::vector<std::string> parse_config_names(std::string_view list, const Location& where);

/// One workload under several modes, on one or more adapters.
struct ComparisonRequest {
  std::vector<std::string> configs{"tavor"};
  /// A preset or a workload file; with a trace, the one whose protocol and buffers are assumed.
  std::string workload = "nfs";
  Location workload_origin;
  std::optional<RecordedWorkload> trace;
  std::vector<ModeVariant> modes;  ///< Empty for every mode that applies.
  std::vector<Override> overrides;
  bool verify = false;
  /// Other cards are compared with these, so a mode that one of these lacks is left out, and is no error.
  bool among_other_cards = false;
};

/// A config of the user's own for the server.
struct ServerFile {
  std::string path;
  Location named_at;
};

/// Those that its options, mode variants and files name. Throws InputError.
std::vector<ServerFile> server_files(const ComparisonRequest& request);
/// The files that it reads: configs, the server's too, workloads and traces. Throws InputError.
std::vector<std::string> input_files(const ComparisonRequest& request);

struct SkippedMode {
  std::string mode;
  std::string reason;
};

struct NamedConfig {
  std::string name;
  Config config;  ///< Without any mode's overrides.
};

struct Comparison {
  std::string workload_name;  ///< The preset's or the trace's.
  std::string preset;
  std::optional<RecordedWorkload> trace;
  std::vector<NamedConfig> configs;
  std::vector<SkippedMode> skipped;
  /// By config, then by mode. Once they have run, `results` has one for each.
  std::vector<Job> jobs;
  std::vector<RunResult> results;
  std::vector<SplitRange> ranges;  ///< Empty unless they were studied.
};

/// Loads and checks everything, and simulates nothing. Throws InputError.
Comparison plan_comparison(const ComparisonRequest& request);

/// Whether `--verify` found any.
bool moved_wrong_bytes(const RunResult& result);
bool moved_wrong_bytes(const Comparison& comparison);
/// Whether `--verify` was asked for, and some bytes were wrong or never arrived.
bool failed_verification(const RunResult& result);
bool failed_verification(const Comparison& comparison);

/// The workload in a line or two, and what had to be assumed about it.
std::string describe_workload(const Comparison& comparison);
std::vector<std::string> workload_assumptions(const Comparison& comparison);

}  // namespace hcasim

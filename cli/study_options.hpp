#pragma once

#include <vector>

#include "cli/options.hpp"
#include "studies/verdict.hpp"

namespace hcasim {

/// `--config` and `--set`.
void declare_config_options(OptionSet& options, bool several_configs = false);
std::vector<Override> overrides_from(const Arguments& arguments);
/// For a command that takes one config and no workload.
Config config_from(const Arguments& arguments);

/// `--jobs`, whose default is every core.
void declare_jobs_option(OptionSet& options);
unsigned jobs_from(const Arguments& arguments);

/// The WORKLOAD operand and all that describes it, with `--config`, `--set` and `--verify`.
void declare_workload_options(OptionSet& options, bool several_configs);
void declare_mode_option(OptionSet& options);
void declare_modes_option(OptionSet& options);
void declare_ranges_option(OptionSet& options);
/// Reads a trace through once, and prints its warnings. Takes `--modes` or `--mode` if either is declared.
ComparisonRequest comparison_request_from(const Arguments& arguments);
/// The same for a command that takes one mode and one config.
ComparisonRequest single_run_request_from(const Arguments& arguments, std::string_view command);

/// Those of `--require`.
std::vector<Requirement> requirements_from(const Arguments& arguments);

}  // namespace hcasim

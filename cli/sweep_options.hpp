#pragma once

#include <string>
#include <vector>

#include "cli/options.hpp"
#include "studies/sweep/slurm.hpp"

namespace hcasim {

void declare_sweep_options(OptionSet& options);

/// `--out`. Throws InputError if an option is missing, or if two do not go together.
std::string sweep_folder_from(const Arguments& arguments);
SweepOpening sweep_opening_from(const Arguments& arguments);
/// The same words for the same study, however it was run.
std::vector<std::string> sweep_words(const Arguments& arguments, const std::string& folder);
/// For `--reopen` without a grid. Throws InputError if an option says what to study.
void check_no_sweep_subject(const Arguments& arguments);
SlurmRequest slurm_request_from(const Arguments& arguments, const SweepPlan& plan, const std::string& folder);

}  // namespace hcasim

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "studies/sweep/runner.hpp"
#include "studies/sweep/slurm.hpp"
#include "studies/uncertainty.hpp"

namespace hcasim {

/// Where and how a sweep is carried out. What it studies is in its plan.
struct SweepOptions {
  std::string folder;
  SweepOpening opening = SweepOpening::join;
  std::string command;  ///< Reproduces the plan.
  std::vector<Requirement> requirements;
  unsigned parallel = 1;
  std::optional<Shard> shard;
  std::optional<SlurmRequest> slurm;
  std::function<void(const std::string&)> announce;  ///< Is told what the user should know meanwhile.
  StudyProgress progress;
};

struct SweepOutcome {
  std::unique_ptr<SweepFolder> folder;  ///< Open, for the results to be published in.
  std::optional<SweepResult> result;    ///< None if a shard has ended before the others.
  std::vector<std::string> shard_failures;
};

/// Simulates what the folder lacks, and gathers the results. If another build finished the same sweep there,
/// it is reopened instead. Throws InputError, or SimulationError if simulations were lost.
SweepOutcome carry_out_sweep(const SweepPlan& plan, const SweepOptions& options);

/// Gathers whatever sweep the folder holds. Without requirements, its own stand. Throws InputError.
SweepOutcome reopen_sweep(const std::string& folder, std::span<const Requirement> requirements);

}  // namespace hcasim

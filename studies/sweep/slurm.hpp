#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "studies/sweep/folder.hpp"

namespace hcasim {

struct SlurmRequest {
  /// This program's arguments for the whole sweep. Each task adds its `--shard` and `--jobs`.
  std::vector<std::string> words;
  std::size_t tasks = 1;
  unsigned cores_per_task = 1;
  std::vector<std::string> sbatch_options;
};

/// Throws InputError if tasks on other machines could not read the plan's inputs.
void check_inputs_for_slurm(const SweepPlan& plan);

/// Submits a job array and returns when it has left the queue, whether or not it finished `runs`. If an array
/// for this folder is already queued, waits for that one. A signal that ends this process cancels the array.
/// Throws InputError if Slurm is missing or refuses.
void run_on_slurm(const SlurmRequest& request, const SweepFolder& folder, std::span<const std::size_t> runs,
                  const std::function<void(const std::string&)>& announce, const RunProgress& progress);

}  // namespace hcasim

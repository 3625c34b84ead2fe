#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

// Slurm's own programs. Each throws InputError if it is not on PATH; their complaints go to standard error.

namespace hcasim {

/// A job array of this user, known by its name.
struct SlurmArray {
  std::string name;
  std::string cluster;  ///< Empty for the local one.

  /// Its job id; empty if it has left the queue, and nothing if Slurm does not answer.
  std::optional<std::string> queued_id() const;
  bool cancel() const;
};

struct SlurmSubmission {
  std::string id;
  std::string cluster;  ///< Named only if sbatch was told to choose one.
};

/// Nothing if sbatch refuses.
std::optional<SlurmSubmission> submit_to_slurm(const std::vector<std::string>& sbatch_arguments);

/// The most tasks that an array which counts from 1 may have, on the cluster that the options name. Nothing
/// if Slurm does not say.
std::optional<std::size_t> most_array_tasks(const std::vector<std::string>& sbatch_options);

}  // namespace hcasim

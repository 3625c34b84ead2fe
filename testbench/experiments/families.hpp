#pragma once

#include <vector>

#include "testbench/experiments/experiment.hpp"

// One family of experiments a file.

namespace hcasim {

std::vector<Experiment> command_experiments();
std::vector<Experiment> concurrency_experiments();
std::vector<Experiment> verb_experiments();
std::vector<Experiment> latency_experiments();
std::vector<Experiment> bandwidth_experiments();
std::vector<Experiment> rate_experiments();
std::vector<Experiment> dma_experiments();
std::vector<Experiment> mpi_experiments();
std::vector<Experiment> workload_experiments();

struct RunResult;
/// On any node.
CommandSet commands_issued_in(const RunResult& result);

/// Sizes of a region for `bench`. The largest is the most that an FMR can map on every adapter.
inline std::vector<std::uint64_t> region_sizes() { return {4 * kib, 32 * kib, 256 * kib, 2 * mib}; }

}  // namespace hcasim

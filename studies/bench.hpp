#pragma once

#include <string>
#include <vector>

#include "studies/predictor.hpp"

namespace hcasim {

/// What is left empty takes each experiment's own choice.
struct BenchRequest {
  std::vector<std::string> configs{"tavor"};
  std::vector<Override> set;
  std::vector<const Experiment*> experiments;
  std::vector<std::uint64_t> sizes;
  std::vector<std::uint32_t> depths;
  std::vector<std::string> modes;
  std::vector<Statistic> statistics;
};

/// The rows that a bench would fill in, config by config. A command has a row for the whole call, followed by
/// one for each phase. The rows carry the config and overrides that they run with.
std::vector<Measurement> plan_bench(const BenchRequest& request);
/// Gives each row the model's value.
void fill_in_values(std::span<Measurement> rows, unsigned jobs, const RunProgress& progress = {});
/// Both steps.
std::vector<Measurement> run_bench(const BenchRequest& request, unsigned jobs,
                                   const RunProgress& progress = {});

/// The rows with their configs named as a table at `path` must name them in order to find them.
std::vector<Measurement> as_saved_in(const std::string& path, std::vector<Measurement> rows);

/// Whether `path` is a file that holds more than a bench wrote: tolerances, budgets, notes, another dialect.
bool holds_hand_edits(const std::string& path);

}  // namespace hcasim

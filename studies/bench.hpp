#pragma once

#include <string>
#include <vector>

#include "studies/predictor.hpp"

namespace hcasim {

/// What is left empty takes each experiment's own choice.
struct BenchRequest {
  std::string config = "tavor";
  std::vector<Override> set;
  std::vector<const Experiment*> experiments;
  std::vector<std::uint64_t> sizes;
  std::vector<std::uint32_t> depths;
  std::vector<std::string> modes;
  std::vector<Statistic> statistics;
};

/// A command has a row for the whole call, followed by one for each phase. The rows carry the config and
/// overrides that they ran with.
std::vector<Measurement> run_bench(const BenchRequest& request, unsigned jobs,
                                   const RunProgress& progress = {});

/// The rows of one bench, with their config named as a table at `path` must name it in order to find it.
std::vector<Measurement> as_saved_in(const std::string& path, std::vector<Measurement> rows);

}  // namespace hcasim

#pragma once

#include <optional>
#include <vector>

#include "studies/uncertainty.hpp"

namespace hcasim {

/// What to find out beyond each mode's result.
struct StudyOptions {
  std::vector<Requirement> requirements;
  bool ranges = true;                  ///< Of the results that hang on an unidentified split.
  std::optional<std::uint32_t> draws;  ///< For the study of robustness.
  bool sensitivity = false;
  unsigned parallel = 1;
  /// For a study of one mode, whose run it listens to.
  std::function<std::unique_ptr<Recorder>()> make_recorder;
};

/// Throws InputError if the options do not go with the request.
void check_study(const ComparisonRequest& request, const StudyOptions& options);

/// All that `compare` and `run` find. It cannot be copied, since the verdicts point into the comparison.
class ComparisonStudy {
 public:
  /// Runs the planned jobs, then the further studies, and judges. Throws InputError or SimulationError.
  ComparisonStudy(Comparison planned, const StudyOptions& options, const StudyProgress& progress);
  ComparisonStudy(const ComparisonStudy&) = delete;
  ComparisonStudy& operator=(const ComparisonStudy&) = delete;

  Comparison comparison;
  std::optional<Robustness> robustness;
  std::vector<ModeSensitivity> sensitivity;
  std::vector<Verdict> verdicts;  ///< One for each config.
};

}  // namespace hcasim

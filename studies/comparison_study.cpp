#include "studies/comparison_study.hpp"

namespace hcasim {

void check_study(const ComparisonRequest& request, const StudyOptions& options) {
  if ((options.draws || options.sensitivity) && request.configs.size() > 1)
    throw InputError({"--config"}, "--robustness and --sensitivity take one config at a time");
}

ComparisonStudy::ComparisonStudy(Comparison planned, const StudyOptions& options,
                                 const StudyProgress& progress)
    : comparison(std::move(planned)) {
  comparison.jobs.front().make_recorder = options.make_recorder;
  const RunProgress show = progress("modes");
  comparison.results = run_jobs(comparison.jobs, options.parallel,
                                [&](std::size_t done) { show(done, comparison.jobs.size()); });
  if (options.ranges) comparison.ranges = study_split_ranges(comparison, options.parallel, progress);
  verdicts = judge(comparison, options.requirements);
  if (options.draws) {
    robustness =
        study_robustness(comparison, options.requirements, *options.draws, options.parallel, progress);
    verdicts.front().recommended.draws = robustness->recommended;
    verdicts.front().recommended_safe.draws = robustness->recommended_safe;
  }
  if (options.sensitivity) sensitivity = study_sensitivity(comparison, options.parallel, progress);
}

}  // namespace hcasim

#include "studies/sweep/sweep_result.hpp"

#include <algorithm>

namespace hcasim {

SweepPoint grid_point(std::span<const SweepAxis> axes, std::size_t index) {
  SweepPoint place{.at = std::vector<std::size_t>(axes.size())};
  for (std::size_t axis = axes.size(); axis-- > 0;) {
    place.at[axis] = index % axes[axis].values.size();
    index /= axes[axis].values.size();
  }
  place.config = index;
  return place;
}

std::size_t count_runs(const SweepResult& sweep) {
  std::size_t runs = sweep.configs.size() * sweep.modes.size();
  for (const SweepAxis& axis : sweep.axes) runs *= axis.values.size();
  return runs;
}

std::string sole_leader(const Leaders& leaders) { return leaders.size() == 1 ? leaders.front() : ""; }

std::vector<SweepLine> sweep_lines(const SweepResult& sweep) {
  const std::size_t per_config = sweep.points.size() / sweep.configs.size();
  const std::size_t stride = per_config / sweep.axes.front().values.size();
  std::vector<SweepLine> lines(sweep.configs.size() * stride);
  for (std::size_t i = 0; i < sweep.points.size(); ++i)
    lines[i / per_config * stride + i % stride].push_back(&sweep.points[i]);
  return lines;
}

const RunResult* result_under(const SweepPoint& point, const std::string& mode) {
  const auto found = std::find_if(point.results.begin(), point.results.end(),
                                  [&](const RunResult& result) { return result.mode == mode; });
  return found == point.results.end() ? nullptr : &*found;
}

bool failed_verification(const SweepResult& sweep) {
  return std::any_of(sweep.points.begin(), sweep.points.end(), [](const SweepPoint& point) {
    return std::any_of(point.results.begin(), point.results.end(),
                       [](const RunResult& result) { return failed_verification(result); });
  });
}

}  // namespace hcasim

#include "studies/sweep/sweep_result.hpp"

#include <algorithm>

namespace hcasim {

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

}  // namespace hcasim

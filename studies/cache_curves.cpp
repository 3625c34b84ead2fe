#include "studies/cache_curves.hpp"

#include <algorithm>

namespace hcasim {

std::vector<NamedCache> caches_of(const RunResult& result) {
  std::vector<NamedCache> caches;
  for (const auto& [side, by_name] : result.caches) {
    for (const MetricSpec& spec : cache_specs()) {
      const auto found = by_name.find(std::string(spec.name));
      if (found != by_name.end() && found->second.entries != 0) caches.push_back({side, spec, found->second});
    }
  }
  return caches;
}

CurvePoint knee_of(const std::vector<CurvePoint>& curve, std::uint64_t ios) {
  const std::uint64_t unavoidable = curve.back().misses;
  return *std::find_if(curve.begin(), curve.end(), [&](const CurvePoint& point) {
    return point.misses - unavoidable <= std::max(point.misses / 20, ios / 100);
  });
}

}  // namespace hcasim

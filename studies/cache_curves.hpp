#pragma once

#include <string>
#include <vector>

#include "testbench/results/result.hpp"

namespace hcasim {

/// One cache of one side of a result.
struct NamedCache {
  std::string side;
  const MetricSpec& spec;
  const CacheResult& figures;
};

/// The clients' and then the server's, each in the order of `cache_specs`.
std::vector<NamedCache> caches_of(const RunResult& result);

/// The smallest size past which no larger cache saves more than 5% of the misses, or one in a hundred I/Os.
/// The curve is not empty, and never rises.
CurvePoint knee_of(const std::vector<CurvePoint>& curve, std::uint64_t ios);

}  // namespace hcasim

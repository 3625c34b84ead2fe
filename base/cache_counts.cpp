#include "base/cache_counts.hpp"

namespace hcasim {

std::span<const MetricSpec> cache_specs() {
  static constexpr auto specs = std::to_array<MetricSpec>({
      {"mpt", "", "MPT"},
      {"mtt", "", "MTT"},
      {"qp", "", "context"},
      {"iotlb", "", "IOTLB"},
  });
  static_assert(specs.size() == count_of<CacheId>);
  return specs;
}

std::span<const MetricSpec> miss_cause_specs() {
  static constexpr auto specs = std::to_array<MetricSpec>({
      {"cold", "count", "The line had never been fetched"},
      {"capacity", "count",
       "It had been evicted, as it would have been from a fully associative cache of that size"},
      {"conflict", "count",
       "It had been evicted from its set, and a fully associative cache would still have held it"},
      {"wiped", "count", "The whole cache had been wiped since its last use, as SYNC_TPT does"},
      {"revoked", "count", "Its entry had been revoked or given a new key since"},
  });
  static_assert(specs.size() == count_of<MissCause>);
  return specs;
}

}  // namespace hcasim

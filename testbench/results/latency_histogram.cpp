#include "testbench/results/latency_histogram.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace hcasim {

void LatencyHistogram::add(Time latency) {
  const auto value = static_cast<std::uint64_t>(latency.ps);
  const unsigned dropped = std::max<unsigned>(std::bit_width(value), fraction_bits + 1) - (fraction_bits + 1);
  Bucket& bucket = buckets_[(std::uint64_t{dropped} << fraction_bits) + (value >> dropped)];
  bucket = {bucket.count + 1, std::max(bucket.longest, latency)};
  ++total_;

  max_ = std::max(max_, latency);
}

Time LatencyHistogram::quantile(double share) const {
  const auto rank =
      std::max<std::uint64_t>(1, static_cast<std::uint64_t>(std::ceil(share * static_cast<double>(total_))));
  if (rank >= total_) return max_;
  auto bucket = buckets_.begin();
  for (std::uint64_t seen = bucket->count; seen < rank; seen += bucket->count) ++bucket;
  return bucket->longest;
}

}  // namespace hcasim

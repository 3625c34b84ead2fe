#pragma once

#include <vector>

#include "base/units.hpp"

namespace hcasim {

/// Counts times in buckets that are less than 1% wide.
class LatencyHistogram {
 public:
  void add(Time latency);
  /// The time that this share of all did not exceed.
  Time quantile(double share) const;
  Time max() const { return max_; }

 private:
  static constexpr unsigned fraction_bits = 7;

  struct Bucket {
    std::uint64_t count = 0;
    Time longest;
  };

  std::vector<Bucket> buckets_ = std::vector<Bucket>(std::size_t{64} << fraction_bits);
  std::uint64_t total_ = 0;

  Time max_;
};

}  // namespace hcasim

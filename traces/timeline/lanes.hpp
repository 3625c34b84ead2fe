#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "traces/timeline/writer.hpp"

namespace hcasim {

/// Deals the slices of one track into lanes, so that any two in a lane are apart or one lies within the
/// other.
class Lanes {
 public:
  static constexpr std::size_t most_lanes = 64;

  /// The slice's lane; `most_lanes` if all are taken at that time.
  std::size_t place(const Slice& slice);

 private:
  struct Interval {
    Tick begin = 0;
    Tick end = 0;
  };
  struct Lane {
    static constexpr std::size_t remembered = 128;

    std::vector<Interval> recent;  ///< In order and apart.
    Tick forgotten_until = 0;

    bool take(Interval wanted);
    bool insert(Interval wanted);
  };

  std::vector<Lane> lanes_;
  /// The slice placed last, while it may still get a part: a command's DMA flush, for instance.
  std::optional<Slice> parent_;
  std::size_t parent_lane_ = 0;
};

}  // namespace hcasim

#pragma once

#include <string_view>
#include <vector>

#include "base/quantity.hpp"
#include "base/random.hpp"

namespace hcasim {

/// A value that is fixed or drawn at random. The notation has no commas or blanks, so that it fits in lists:
///
///     32KiB   uniform:4KiB:1MiB   loguniform:4KiB:1MiB   exponential:MEAN   lognormal:MEDIAN:SIGMA
///     4KiB@70+64KiB@30   (values with weights)
class Distribution {
 public:
  Distribution() = default;
  static Distribution parse(std::string_view text, Dimension dimension, const Location& where);

  /// In the dimension's base unit, up to `largest`.
  double draw(Random& random) const;
  bool fixed() const { return smallest_ == largest_; }

  /// Unbounded shapes are cut off where less than one draw in a million lies beyond.
  double largest() const { return largest_; }

 private:
  enum class Shape : std::uint8_t { weighted, uniform, loguniform, exponential, lognormal };
  struct Outcome {
    double value;
    double weight_so_far;
  };

  double unclamped(Random& random) const;

  Shape shape_ = Shape::weighted;
  double smallest_ = 0;
  double largest_ = 0;
  double scale_ = 0;
  double sigma_ = 0;
  std::vector<Outcome> outcomes_;
};

}  // namespace hcasim

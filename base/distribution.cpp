#include "base/distribution.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "base/text.hpp"

namespace hcasim {

Distribution Distribution::parse(std::string_view text, Dimension dimension, const Location& where) {
  const auto value_of = [&](const std::string& piece) {
    const Quantity quantity = parse_quantity(piece, dimension, where);
    if (quantity.in_cycles) throw InputError(where, piece, "a time in ns, us, ms or s");
    return quantity.value;
  };
  const auto number_of = [&](const std::string& piece) {
    return parse_quantity(piece, Dimension::fraction, where).value;
  };
  const auto reject = [&] {
    return InputError(where, text,
                      "a value, VALUE@WEIGHT+VALUE@WEIGHT, uniform:LOW:HIGH, loguniform:LOW:HIGH, "
                      "exponential:MEAN or lognormal:MEDIAN:SIGMA");
  };

  Distribution result;
  const std::vector<std::string> fields = split(text, ':');
  const std::string shape = lower_case(fields[0]);
  if (fields.size() == 1 && text.find('@') == std::string_view::npos) {
    result.smallest_ = result.largest_ = value_of(fields[0]);
  } else if (fields.size() == 1) {
    double total = 0;
    result.smallest_ = std::numeric_limits<double>::max();
    for (const std::string& term : split(text, '+')) {
      const std::vector<std::string> pair = split(term, '@');
      if (pair.size() != 2) throw reject();
      const double value = value_of(pair[0]);
      total += number_of(pair[1]);
      result.outcomes_.push_back({value, total});
      result.smallest_ = std::min(result.smallest_, value);
      result.largest_ = std::max(result.largest_, value);
    }
    if (total <= 0 || !std::isfinite(total))
      throw InputError(where, text, "weights that add up to more than 0");
  } else if (fields.size() == 3 && (shape == "uniform" || shape == "loguniform")) {
    result.shape_ = shape == "uniform" ? Shape::uniform : Shape::loguniform;
    result.smallest_ = value_of(fields[1]);
    result.largest_ = value_of(fields[2]);
    if (result.smallest_ > result.largest_) throw InputError(where, text, "the lower bound first");
    if (shape == "loguniform" && result.smallest_ == 0)
      throw InputError(where, text, "a lower bound above 0");
  } else if (fields.size() == 2 && shape == "exponential") {
    result.shape_ = Shape::exponential;
    result.scale_ = value_of(fields[1]);
    result.largest_ = 14 * result.scale_;
  } else if (fields.size() == 3 && shape == "lognormal") {
    result.shape_ = Shape::lognormal;
    result.scale_ = value_of(fields[1]);
    result.sigma_ = number_of(fields[2]);
    if (result.sigma_ > 4) throw InputError(where, text, "a sigma of at most 4");
    result.largest_ = result.scale_ * std::exp(5 * result.sigma_);
  } else {
    throw reject();
  }
  return result;
}

double Distribution::draw(Random& random) const {
  return fixed() ? smallest_ : std::clamp(unclamped(random), smallest_, largest_);
}

double Distribution::unclamped(Random& random) const {
  const double u = random.uniform();
  switch (shape_) {
    case Shape::uniform:
      return smallest_ + u * (largest_ - smallest_);
    case Shape::loguniform:
      return smallest_ * std::pow(largest_ / smallest_, u);
    case Shape::exponential:
      return -scale_ * std::log(1 - u);
    case Shape::lognormal: {
      const double normal =
          std::sqrt(-2 * std::log(1 - u)) * std::cos(2 * std::numbers::pi * random.uniform());
      return scale_ * std::exp(sigma_ * normal);
    }
    case Shape::weighted:
      break;
  }
  const double point = u * outcomes_.back().weight_so_far;
  return std::partition_point(outcomes_.begin(), outcomes_.end() - 1,
                              [&](const Outcome& outcome) { return outcome.weight_so_far <= point; })
      ->value;
}

}  // namespace hcasim

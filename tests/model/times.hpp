#pragma once

#include "base/units.hpp"

namespace hcasim::test {

constexpr Time ns(std::int64_t count) { return Time::from_ns(count); }
constexpr Time us(std::int64_t count) { return Time::from_us(count); }

}  // namespace hcasim::test

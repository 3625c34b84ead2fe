#pragma once

#include <string_view>

#include "studies/sweep/sweep_result.hpp"

namespace hcasim {

inline constexpr std::size_t max_sweep_axes = 8;
inline constexpr std::size_t max_sweep_points = 10'000;
inline constexpr std::size_t max_sweep_runs = 100'000;

/// Reads "KEY=a,b,c", where each item is a value or a range: "4KiB..1MiB*2", "0us..20us+5us" or "1..8".
/// Every value is checked against the parameter's declaration. Throws InputError.
SweepAxis parse_axis(std::string_view text, const Schema& schema, const Location& where);

}  // namespace hcasim

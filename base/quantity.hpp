#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/units.hpp"

namespace hcasim {

/// What a number measures. The base units are picoseconds, bytes, bytes a second and hertz.
enum class Dimension : std::uint8_t { time, size, rate, frequency, count, fraction };

struct Quantity {
  double value = 0;
  bool in_cycles = false;  ///< A time given in adapter clock cycles; `value` counts them.
};

/// Reads "12us", "40cy", "32 KiB", "8Gbit/s", "133MHz", "1e6" or "5%". Only zero may go without the unit
/// that its dimension has. Negative values, and fractions of a byte or a count, are InputErrors.
Quantity parse_quantity(std::string_view text, Dimension dimension, const Location& where);

/// A time in anything but cycles, up to `max_simulated_time`.
Time parse_time(std::string_view text, const Location& where);
std::uint64_t parse_size(std::string_view text, const Location& where);
std::uint64_t parse_count(std::string_view text, const Location& where);

/// Text that `parse_quantity` reads back: sizes and counts exactly, the rest to `digits` significant digits.
std::string format_quantity(Quantity quantity, Dimension dimension, int digits = 9);

/// For people, rounded: "12.3 us", "3.29 d", "1.5 MiB".
std::string human_time(double microseconds);
std::string human_size(std::uint64_t bytes);

}  // namespace hcasim

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "base/error.hpp"
#include "base/units.hpp"
#include "traces/reading/words.hpp"

// The numbers, times and sizes in a record.

namespace hcasim::traces {

/// A recording's own clock, in picoseconds. Clocks that count from 1601 or 1970 overflow 64 bits.
__extension__ using Stamp = __int128;

inline constexpr Time nanosecond = Time::from_ns(1);
inline constexpr Time microsecond = Time::from_us(1);
inline constexpr Time millisecond = Time::from_us(1000);
inline constexpr Time second = Time::from_seconds(1);
inline constexpr std::uint64_t sector_size = 512;

/// One record is damaged. Whoever reads the file adds its name and line, or skips the record.
class BadRecord : public InputError {
 public:
  explicit BadRecord(std::string cause) : InputError({}, std::move(cause)) {}
};

[[noreturn]] void bad_field(std::string_view found, std::string_view expected);

/// Decimal, or hexadecimal after `0x`.
std::optional<std::uint64_t> to_integer(std::string_view text);
std::optional<std::uint64_t> to_hexadecimal(std::string_view text);
/// A decimal number, perhaps with a fraction and an exponent, times `unit`; exact, then rounded down.
std::optional<Stamp> to_scaled(std::string_view text, std::int64_t unit);
inline bool is_number(std::string_view text) { return to_scaled(text, 1).has_value(); }
/// "4" and "KiB" from "4 KiB". The unit is empty if the text ends in a digit.
std::pair<std::string_view, std::string_view> number_and_unit(std::string_view text);
/// "s", "ms", "us", "ns", "ps" and their longer spellings.
std::optional<Time> to_time_unit(std::string_view text);
/// "B", "sectors", "KiB", "kB" and so on. A bare "k", "M" or "G" is binary.
std::optional<std::uint64_t> to_size_unit(std::string_view text);
/// HH:MM:SS with any fraction.
std::optional<Stamp> to_time_of_day(std::string_view text);

/// Keeps times of day rising past midnight.
class DayClock {
 public:
  Stamp operator()(Stamp time_of_day) {
    constexpr Stamp day = Time::from_seconds(86'400).ps;
    Stamp stamp = time_of_day + last_.value_or(0) / day * day;
    if (last_ && *last_ - stamp > day / 2) stamp += day;
    // A straggler from just before midnight.
    if (last_ && stamp - *last_ > day - Time::from_seconds(60).ps) stamp -= day;
    last_ = stamp;
    return stamp;
  }

 private:
  std::optional<Stamp> last_;
};

// These throw BadRecord, saying that `expected` was expected.
std::uint64_t integer_field(std::string_view text, std::string_view expected);
Stamp time_field(std::string_view text, Time unit, std::string_view expected);
/// A time or size that may carry a unit of its own. Without a default `unit`, only zero may go without one.
Stamp time_with_unit(std::string_view text, std::optional<Time> unit, std::string_view expected);
std::uint64_t size_with_unit(std::string_view text, std::uint64_t unit, std::string_view expected);

/// `count` x `unit`, or the largest number if that overflows, which the limit on sizes then refuses.
std::uint64_t saturated_product(std::uint64_t count, std::uint64_t unit);
/// A length of time: 0 if negative, BadRecord past the limit.
Time as_duration(Stamp length);

}  // namespace hcasim::traces

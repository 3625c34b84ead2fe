#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "base/error.hpp"
#include "base/units.hpp"

// Taking a line apart. Words are compared in any letter case; the `lower` argument is in lower case.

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

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_blank(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char lowered(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

constexpr bool begins(std::string_view text, std::string_view lower) {
  if (text.size() < lower.size()) return false;
  for (std::size_t i = 0; i < lower.size(); ++i) {
    if (lowered(text[i]) != lower[i]) return false;
  }
  return true;
}
constexpr bool is(std::string_view text, std::string_view lower) {
  return text.size() == lower.size() && begins(text, lower);
}
constexpr bool ends(std::string_view text, std::string_view lower) {
  return text.size() >= lower.size() && begins(text.substr(text.size() - lower.size()), lower);
}
constexpr bool is_one_of(std::string_view text, std::initializer_list<std::string_view> lower) {
  return std::any_of(lower.begin(), lower.end(), [&](std::string_view word) { return is(text, word); });
}
constexpr std::string_view stripped(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

/// What follows the first `lower` in `text`.
std::optional<std::string_view> after(std::string_view text, std::string_view lower);
inline bool contains(std::string_view text, std::string_view lower) { return after(text, lower).has_value(); }

/// Removes the next blank-separated word from `rest` and returns it; empty at the end.
inline std::string_view take_word(std::string_view& rest) {
  std::size_t first = 0;
  while (first < rest.size() && is_blank(rest[first])) ++first;
  std::size_t end = first;
  // Eight bytes at a time while none is a blank or below, since most of a reader's time goes here.
  for (std::uint64_t bytes = 0; end + sizeof bytes <= rest.size(); end += sizeof bytes) {
    std::memcpy(&bytes, rest.data() + end, sizeof bytes);
    constexpr std::uint64_t each = 0x0101'0101'0101'0101;
    const std::uint64_t low = (bytes - each * '!') & ~bytes & each * 0x80;
    if (low == 0) continue;
    if constexpr (std::endian::native == std::endian::little)
      end += static_cast<std::size_t>(std::countr_zero(low)) / 8;
    break;
  }
  while (end < rest.size() && !is_blank(rest[end])) ++end;
  const std::string_view word(rest.data() + first, end - first);
  rest.remove_prefix(end);
  return word;
}
inline std::string_view first_word(std::string_view text) { return take_word(text); }

/// Removes all up to and including the next `separator`, and returns what was before it.
constexpr std::string_view take_until(std::string_view& rest, char separator) {
  std::size_t end = 0;
  while (end < rest.size() && rest[end] != separator) ++end;
  const std::string_view piece = rest.substr(0, end);
  rest.remove_prefix(std::min(end + 1, rest.size()));
  return piece;
}
constexpr std::string_view before(std::string_view text, char separator) {
  return take_until(text, separator);
}

/// Decimal, or hexadecimal after `0x`.
std::optional<std::uint64_t> to_integer(std::string_view text);
std::optional<std::uint64_t> to_hexadecimal(std::string_view text);
/// A decimal number, perhaps with a fraction and an exponent, times `unit`; exact, then rounded down.
std::optional<Stamp> to_scaled(std::string_view text, std::int64_t unit);
inline bool is_number(std::string_view text) { return to_scaled(text, 1).has_value(); }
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

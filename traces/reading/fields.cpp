#include "traces/reading/fields.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <limits>
#include <utility>

#include "base/text.hpp"

namespace hcasim::traces {
namespace {

/// Far past any clock, and far enough below 2^127 that sums cannot overflow.
constexpr Stamp largest_scaled = Stamp{1} << 110;

template <typename Number>
std::optional<Number> whole_text_as(std::string_view text, int base) {
  Number value = 0;
  const char* const first = text.data();
  const auto [end, error] = std::from_chars(first, first + text.size(), value, base);
  if (error != std::errc{} || end != first + text.size()) return std::nullopt;
  return value;
}

/// Takes up to 19 digits, which cannot overflow, and returns how many.
int take_digits(std::string_view& text, std::uint64_t& value, int most = 19) {
  const std::size_t end = std::min(text.size(), static_cast<std::size_t>(most));
  std::size_t count = 0;
  std::uint64_t sum = 0;  // A local, which the text cannot alias.
  for (; count < end && is_digit(text[count]); ++count)
    sum = sum * 10 + static_cast<unsigned>(text[count] - '0');
  value = sum;
  text.remove_prefix(count);
  return static_cast<int>(count);
}

std::int64_t power_of_ten(int exponent) {
  static constexpr auto powers = [] {
    std::array<std::int64_t, 19> table{1};
    for (std::size_t i = 1; i < table.size(); ++i) table[i] = table[i - 1] * 10;
    return table;
  }();
  return powers[static_cast<std::size_t>(exponent)];
}

}  // namespace

std::pair<std::string_view, std::string_view> number_and_unit(std::string_view text) {
  std::size_t end = text.size();
  while (end > 0 && !is_digit(text[end - 1]) && text[end - 1] != '.') --end;
  return {text.substr(0, end), stripped(text.substr(end))};
}

void bad_field(std::string_view found, std::string_view expected) {
  throw BadRecord(fmt::format("found {}, expected {}", found.empty() ? "nothing" : quote(found), expected));
}

std::optional<std::uint64_t> to_integer(std::string_view text) {
  std::uint64_t value = 0;
  std::string_view rest = text;
  // Data frames write whole numbers as 4096.0.
  if (take_digits(rest, value) > 0 && (rest.empty() || rest == ".0")) return value;
  return begins(text, "0x") ? to_hexadecimal(text) : whole_text_as<std::uint64_t>(text, 10);
}

std::optional<std::uint64_t> to_hexadecimal(std::string_view text) {
  return whole_text_as<std::uint64_t>(text.substr(begins(text, "0x") ? 2 : 0), 16);
}

std::optional<Stamp> to_scaled(std::string_view text, std::int64_t unit) {
  std::uint64_t whole = 0;
  int digits = take_digits(text, whole);
  Stamp value = whole;
  if (!text.empty() && is_digit(text.front())) {
    ++digits;
    value = value * 10 + (text.front() - '0');
    text.remove_prefix(1);
  }
  int exponent = 0;
  if (text.starts_with('.')) {
    text.remove_prefix(1);
    std::uint64_t fraction = 0;
    // As many places as keep the product below 2^127: 18 after a short whole part, and 3 after the longest.
    exponent = -take_digits(text, fraction, std::min(18, 23 - digits));
    digits -= exponent;
    value = value * power_of_ten(-exponent) + fraction;
    while (!text.empty() && is_digit(text.front())) text.remove_prefix(1);
  }
  if (digits == 0) return std::nullopt;
  if (!text.empty()) {
    if (!begins(text, "e")) return std::nullopt;
    const std::optional<std::int8_t> written =
        whole_text_as<std::int8_t>(text.substr(begins(text, "e+") ? 2 : 1), 10);
    if (!written) return std::nullopt;
    exponent += *written;
  }
  // Cancelling the powers of ten first spares the usual case a 128-bit division.
  for (; exponent <= -3 && unit % 1000 == 0; exponent += 3) unit /= 1000;
  if (unit > std::int64_t{1} << 46 && value > largest_scaled / unit) return std::nullopt;
  value *= unit;
  for (; exponent > 0 && value <= largest_scaled; --exponent) value *= 10;
  for (; exponent < 0; exponent += 18) value /= power_of_ten(std::min(-exponent, 18));
  if (value > largest_scaled) return std::nullopt;
  return value;
}

std::optional<Time> to_time_unit(std::string_view text) {
  if (is_one_of(text, {"us", "usec", "usecs", "micros", "microseconds", "µs", "μs"})) return microsecond;
  if (is_one_of(text, {"s", "sec", "secs", "seconds"})) return second;
  if (is_one_of(text, {"ms", "msec", "msecs", "millis", "milliseconds"})) return millisecond;
  if (is_one_of(text, {"ns", "nsec", "nsecs", "nanos", "nanoseconds"})) return nanosecond;
  if (is_one_of(text, {"ps", "picoseconds"})) return Time{1};
  return std::nullopt;
}

std::optional<std::uint64_t> to_size_unit(std::string_view text) {
  if (is_one_of(text, {"b", "byte", "bytes"})) return 1;
  if (is_one_of(text, {"sector", "sectors"})) return sector_size;
  if (is_one_of(text, {"k", "kib"})) return kib;
  if (is_one_of(text, {"m", "mib"})) return mib;
  if (is_one_of(text, {"g", "gib"})) return gib;
  if (is_one_of(text, {"t", "tib"})) return tib;
  if (is(text, "kb")) return 1'000;
  if (is(text, "mb")) return 1'000'000;
  if (is(text, "gb")) return 1'000'000'000;
  if (is(text, "tb")) return 1'000'000'000'000;
  return std::nullopt;
}

std::optional<Stamp> to_time_of_day(std::string_view text) {
  const std::optional<std::uint64_t> hours = to_integer(take_until(text, ':'));
  const std::optional<std::uint64_t> minutes = to_integer(take_until(text, ':'));
  const std::optional<Stamp> seconds = to_scaled(text, second.ps);
  if (!hours || !minutes || !seconds || *hours > 23 || *minutes > 59 || *seconds >= (second * 61).ps) {
    return std::nullopt;
  }
  return *seconds + (second * (*hours * 3600 + *minutes * 60)).ps;
}

std::uint64_t integer_field(std::string_view text, std::string_view expected) {
  const std::optional<std::uint64_t> value = to_integer(text);
  if (!value) bad_field(text, expected);
  return *value;
}

Stamp time_field(std::string_view text, Time unit, std::string_view expected) {
  const std::optional<Stamp> value = to_scaled(text, unit.ps);
  if (!value) bad_field(text, expected);
  return *value;
}

Stamp time_with_unit(std::string_view text, std::optional<Time> unit, std::string_view expected) {
  const auto [number, suffix] = number_and_unit(text);
  if (!suffix.empty()) unit = to_time_unit(suffix);
  const std::optional<Stamp> value = to_scaled(number, unit.value_or(second).ps);
  if (!value || (!unit && (*value != 0 || !suffix.empty()))) bad_field(text, expected);
  return *value;
}

std::uint64_t size_with_unit(std::string_view text, std::uint64_t unit, std::string_view expected) {
  if (const std::optional<std::uint64_t> count = to_integer(text)) return saturated_product(*count, unit);
  const auto [number, suffix] = number_and_unit(text);
  const std::optional<std::uint64_t> scale = suffix.empty() ? unit : to_size_unit(suffix);
  constexpr std::int64_t parts = 1'000'000;  // Of a byte, to notice a fraction.
  const std::optional<Stamp> value =
      scale ? to_scaled(number, static_cast<std::int64_t>(*scale) * parts) : std::nullopt;
  if (!value || *value % parts != 0) bad_field(text, expected);
  return static_cast<std::uint64_t>(
      std::min<Stamp>(*value / parts, std::numeric_limits<std::uint64_t>::max()));
}

std::uint64_t saturated_product(std::uint64_t count, std::uint64_t unit) {
  std::uint64_t product = 0;
  return __builtin_mul_overflow(count, unit, &product) ? std::numeric_limits<std::uint64_t>::max() : product;
}

Time as_duration(Stamp length) {
  if (length > max_simulated_time.ps) throw BadRecord("the call lasts longer than the limit of 100 days");
  return {static_cast<std::int64_t>(std::max<Stamp>(length, 0))};
}

}  // namespace hcasim::traces

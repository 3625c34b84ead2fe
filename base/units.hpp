#pragma once

#include <compare>
#include <concepts>
#include <cstdint>
#include <limits>

namespace hcasim {

inline constexpr std::uint64_t kib = 1024;
inline constexpr std::uint64_t mib = 1024 * kib;
inline constexpr std::uint64_t gib = 1024 * mib;
inline constexpr std::uint64_t tib = 1024 * gib;

/// A moment or a duration of simulated time, in picoseconds. It spans 106 days.
struct Time {
  std::int64_t ps = 0;

  // Times are not negative, and lround is a call on the hot path.
  // NOLINTNEXTLINE(bugprone-incorrect-roundings)
  static constexpr Time from_ps(double count) { return {static_cast<std::int64_t>(count + 0.5)}; }
  static constexpr Time from_ns(std::int64_t count) { return {count * 1'000}; }
  static constexpr Time from_us(std::int64_t count) { return {count * 1'000'000}; }
  static constexpr Time from_seconds(std::int64_t count) { return {count * 1'000'000'000'000}; }
  static constexpr Time never() { return {std::numeric_limits<std::int64_t>::max()}; }

  constexpr double us() const { return static_cast<double>(ps) / 1e6; }
  constexpr double seconds() const { return static_cast<double>(ps) / 1e12; }
  constexpr Time scaled(double factor) const { return from_ps(static_cast<double>(ps) * factor); }

  constexpr auto operator<=>(const Time&) const = default;
  constexpr Time operator+(Time other) const { return {ps + other.ps}; }
  constexpr Time operator-(Time other) const { return {ps - other.ps}; }
  constexpr Time operator*(std::integral auto count) const { return {ps * static_cast<std::int64_t>(count)}; }
  constexpr Time operator/(std::integral auto count) const { return {ps / static_cast<std::int64_t>(count)}; }
  constexpr Time& operator+=(Time other) { return *this = *this + other; }
  constexpr Time& operator-=(Time other) { return *this = *this - other; }
};

/// No run, and so no trace, may last longer.
inline constexpr Time max_simulated_time = Time::from_seconds(100LL * 24 * 3600);

inline constexpr const char* run_too_long = "the run would last more than 100 simulated days";

/// A data rate, held as its inverse because every use is "how long do these bytes take".
struct Rate {
  double ps_per_byte = 0;

  static constexpr Rate from_bytes_per_second(double rate) { return {1e12 / rate}; }
  constexpr double bytes_per_second() const { return 1e12 / ps_per_byte; }
  constexpr Time time_for(std::uint64_t bytes) const {
    return Time::from_ps(static_cast<double>(static_cast<std::int64_t>(bytes)) * ps_per_byte);
  }
};

constexpr std::uint64_t ceil_div(std::uint64_t value, std::uint64_t divisor) {
  return value / divisor + (value % divisor != 0 ? 1 : 0);
}

}  // namespace hcasim

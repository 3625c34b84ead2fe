#include "base/quantity.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>
#include <cmath>
#include <span>

#include "base/text.hpp"

namespace hcasim {
namespace {

struct Unit {
  std::string_view name;
  double factor;
  bool printed = false;  ///< Printed units come first in their table, smallest first.
};

constexpr std::string_view cycle_unit = "cy";
constexpr auto time_units = std::to_array<Unit>({{"ns", 1e3, true},
                                                 {"us", 1e6, true},
                                                 {"ms", 1e9, true},
                                                 {"s", 1e12, true},
                                                 {"ps", 1},
                                                 {"\u00B5s", 1e6},
                                                 {"\u03BCs", 1e6},
                                                 {"usec", 1e6},
                                                 {"sec", 1e12},
                                                 {"min", 60e12},
                                                 {"h", 3600e12},
                                                 {"d", 86400e12}});
/// What `human_time` takes from two minutes on. Parameters stay in seconds, however long.
constexpr auto long_time_units =
    std::to_array<Unit>({{"min", 60e12, true}, {"h", 3600e12, true}, {"d", 86400e12, true}});
constexpr auto size_units = std::to_array<Unit>({{"B", 1, true},
                                                 {"KiB", 0x1p10, true},
                                                 {"MiB", 0x1p20, true},
                                                 {"GiB", 0x1p30, true},
                                                 {"TiB", 0x1p40, true},
                                                 {"kB", 1e3},
                                                 {"MB", 1e6},
                                                 {"GB", 1e9},
                                                 {"TB", 1e12},
                                                 {"bytes", 1}});
constexpr auto rate_units = std::to_array<Unit>({{"MB/s", 1e6, true},
                                                 {"B/s", 1},
                                                 {"kB/s", 1e3},
                                                 {"GB/s", 1e9},
                                                 {"KiB/s", 0x1p10},
                                                 {"MiB/s", 0x1p20},
                                                 {"GiB/s", 0x1p30},
                                                 {"bit/s", 0.125},
                                                 {"kbit/s", 125},
                                                 {"Mbit/s", 125e3},
                                                 {"Gbit/s", 125e6},
                                                 {"Mbps", 125e3},
                                                 {"Gbps", 125e6}});
constexpr auto frequency_units =
    std::to_array<Unit>({{"MHz", 1e6, true}, {"Hz", 1}, {"kHz", 1e3}, {"GHz", 1e9}});
constexpr auto count_units = std::to_array<Unit>({{"", 1, true}});
constexpr auto fraction_units = std::to_array<Unit>({{"", 1, true}, {"%", 0.01}});

struct Notation {
  std::span<const Unit> units;
  std::string_view expected;
  bool whole = false;
};

Notation notation_of(Dimension dimension) {
  switch (dimension) {
    case Dimension::time:
      return {time_units, "a time with its unit (ns, us, ms, s or cy), such as 12us"};
    case Dimension::size:
      return {size_units, "a size in whole bytes with its unit (B, KiB, MiB, GiB, TiB), such as 32KiB", true};
    case Dimension::rate:
      return {rate_units, "a rate with its unit (MB/s, MiB/s, Mbit/s, Gbit/s), such as 8Gbit/s"};
    case Dimension::frequency:
      return {frequency_units, "a frequency with its unit, such as 133MHz"};
    case Dimension::count:
      return {count_units, "a whole number", true};
    case Dimension::fraction:
      break;
  }
  return {fraction_units, "a number, such as 0.25 or 25%"};
}

const Unit& largest_unit_within(std::span<const Unit> units, double value, bool exactly) {
  const Unit* best = &units.front();
  for (const Unit& unit : units) {
    if (unit.printed && value >= unit.factor && (!exactly || std::fmod(value, unit.factor) == 0))
      best = &unit;
  }
  return *best;
}

std::string rounded(std::span<const Unit> units, double value) {
  if (value == 0) return "0";
  const Unit& unit = largest_unit_within(units, value, false);
  const double scaled = value / unit.factor;
  return scaled >= 100 ? fmt::format("{:.0f} {}", scaled, unit.name)
                       : fmt::format("{:.3g} {}", scaled, unit.name);
}

}  // namespace

Quantity parse_quantity(std::string_view text, Dimension dimension, const Location& where) {
  constexpr double largest_exact = 0x1p53;
  const Notation notation = notation_of(dimension);
  text = trim(text);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || !std::isfinite(number)) throw InputError(where, text, notation.expected);
  if (number < 0) throw InputError(where, text, "a value that is not negative");

  std::string_view suffix = trim(text.substr(static_cast<std::size_t>(end - text.data())));
  // Data sheets keep a unit beside its number with one of these.
  for (const std::string_view unbreakable_blank : {"\u00A0", "\u202F", "\u2009"}) {
    if (suffix.starts_with(unbreakable_blank)) suffix.remove_prefix(unbreakable_blank.size());
  }
  if (suffix.empty() && number == 0) return {};
  if (dimension == Dimension::time && equal_ignoring_case(suffix, cycle_unit)) return {number, true};
  if (suffix.size() == 4 && suffix.ends_with("b/s")) {
    throw InputError(where, text, "bits or bytes spelt out, as in Gbit/s or GB/s");
  }
  for (const Unit& unit : notation.units) {
    if (!equal_ignoring_case(suffix, unit.name)) continue;
    const double value = number * unit.factor;
    if (!notation.whole) return {value};
    if (value > largest_exact) throw InputError(where, text, "a value of at most 2^53");
    if (std::abs(value - std::round(value)) > 1e-6) break;
    return {std::round(value)};
  }
  throw InputError(where, text, notation.expected);
}

Time parse_time(std::string_view text, const Location& where) {
  const Quantity quantity = parse_quantity(text, Dimension::time, where);
  if (quantity.in_cycles) throw InputError(where, text, "a time in ns, us, ms or s");
  if (quantity.value > static_cast<double>(max_simulated_time.ps)) {
    throw InputError(where, text, "a time of at most 100 days");
  }
  return Time::from_ps(quantity.value);
}

std::uint64_t parse_size(std::string_view text, const Location& where) {
  return static_cast<std::uint64_t>(parse_quantity(text, Dimension::size, where).value);
}

std::uint64_t parse_count(std::string_view text, const Location& where) {
  return static_cast<std::uint64_t>(parse_quantity(text, Dimension::count, where).value);
}

std::string format_quantity(Quantity quantity, Dimension dimension, int digits) {
  if (quantity.in_cycles) return fmt::format("{:.{}g}{}", quantity.value, digits, cycle_unit);
  const Notation notation = notation_of(dimension);
  const double value = notation.whole ? std::round(quantity.value) : quantity.value;
  const Unit& unit = largest_unit_within(notation.units, value, notation.whole);
  if (notation.whole) return fmt::format("{:.0f}{}", value / unit.factor, unit.name);
  return fmt::format("{:.{}g}{}", value / unit.factor, digits, unit.name);
}

std::string human_time(double microseconds) {
  constexpr double two_minutes = 120e6;
  if (microseconds < two_minutes) return rounded(time_units, microseconds * 1e6);
  return rounded(long_time_units, microseconds * 1e6);
}

std::string human_size(std::uint64_t bytes) { return rounded(size_units, static_cast<double>(bytes)); }

}  // namespace hcasim

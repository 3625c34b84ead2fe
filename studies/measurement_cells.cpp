#include "studies/measurement_cells.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "base/text.hpp"
#include "testbench/runner/known_modes.hpp"

namespace hcasim {
namespace {

constexpr auto measured_units = std::to_array<MeasuredUnit>({{"ns", false, 1e-3},
                                                             unit_us,
                                                             {"ms", false, 1e3},
                                                             {"s", false, 1e6},
                                                             unit_mb_s,
                                                             {"MiB/s", true, 0x1p20 / 1e6},
                                                             {"GB/s", true, 1e3},
                                                             {"GiB/s", true, 0x1p30 / 1e6},
                                                             {"Mbit/s", true, 0.125},
                                                             {"Gbit/s", true, 125}});

template <typename Enum>
Enum parse_table_word(std::string_view text, std::size_t count, std::string_view kind,
                      const Location& where) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < count; ++i) {
    if (equal_ignoring_case(text, names.emplace_back(name_of(static_cast<Enum>(i)))))
      return static_cast<Enum>(i);
  }
  throw InputError(where, unknown_name(kind, text, names));
}

}  // namespace

std::uint64_t parse_trial_size(std::string_view text, const Location& where) {
  const std::uint64_t size = parse_size(text, where);
  if (size == 0 || size > max_trial_size) throw InputError(where, text, "a size from 1B to 256MiB");
  return size;
}

std::uint32_t parse_trial_depth(std::string_view text, const Location& where) {
  const std::uint64_t depth = parse_count(text, where);
  if (depth > max_trial_depth) throw InputError(where, text, "a depth of at most 1024");
  return static_cast<std::uint32_t>(depth);
}

std::string parse_trial_mode(std::string_view text, const Location& where) {
  return std::string(known_mode(lower_case(text), where).name);
}

Statistic parse_statistic(std::string_view text, const Location& where) {
  return parse_table_word<Statistic>(text, count_of<Statistic>, "statistic", where);
}

CommandPhase parse_command_phase(std::string_view text, const Location& where) {
  return parse_table_word<CommandPhase>(text, count_of<CommandPhase>, "phase", where);
}

RowUse parse_row_use(std::string_view text, const Location& where) {
  return parse_table_word<RowUse>(text, 2, "use", where);
}

Limit parse_limit(std::string_view text, const Location& where) {
  return parse_table_word<Limit>(text, 2, "limit", where);
}

std::optional<Limit> take_limit_sign(std::string_view& value) {
  static constexpr auto signs = std::to_array<std::pair<std::string_view, Limit>>({{"<=", Limit::max},
                                                                                   {"\u2264", Limit::max},
                                                                                   {"<", Limit::max},
                                                                                   {">=", Limit::min},
                                                                                   {"\u2265", Limit::min},
                                                                                   {">", Limit::min}});
  for (const auto& [sign, limit] : signs) {
    if (!value.starts_with(sign)) continue;
    value = trim(value.substr(sign.size()));
    return limit;
  }
  return std::nullopt;
}

double parse_tolerance(std::string_view text, const Location& where) {
  const double tolerance = parse_quantity(text, Dimension::fraction, where).value;
  // A bare 5 would be 500%, and a check that can hardly fail.
  if (tolerance >= 1 && !trim(text).ends_with('%'))
    throw InputError(where, text, "a tolerance with its sign, such as 5%, or a fraction below 1");
  return tolerance;
}

MeasuredUnit parse_measured_unit(const std::string& text, const Measurement& row) {
  const Experiment& experiment = *row.experiment;
  const Location& where = row.where;
  const bool is_rate = experiment.measures_rate();
  const bool counts_operations = equal_ignoring_case(text, "Mop/s") || equal_ignoring_case(text, "Mops/s");
  if (is_rate && counts_operations) return unit_mop_s(row.trial_size());
  if (is_rate && experiment.sizes.empty())
    throw InputError(where, text, fmt::format("Mop/s as the unit of {}", experiment.name));
  const std::string expected =
      fmt::format("{} as the unit of {}", is_rate ? "MB/s, MiB/s, Mbit/s, Gbit/s or Mop/s" : "ns, us or ms",
                  experiment.name);
  // Capitals turn the micro sign into a Greek Mu.
  const std::string spelling = text == "\u039CS" ? "us" : text;
  Quantity one;
  try {
    one = parse_quantity("1 " + spelling, is_rate ? Dimension::rate : Dimension::time, where);
  } catch (const InputError&) {
    throw InputError(where, text,
                     expected + (text.ends_with("b/s") ? ", since b could be bits or bytes" : ""));
  }
  for (const MeasuredUnit& unit : measured_units) {
    if (unit.is_rate == is_rate && std::abs(one.value / 1e6 / unit.factor - 1) < 1e-9) return unit;
  }
  throw InputError(where, text, expected);
}

std::vector<std::string> parse_row_overrides(const std::string& text, const Location& where) {
  std::vector<std::string> words = split(text, ' ');
  std::erase(words, "");
  std::vector<std::string> overrides;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::size_t equals = words[i].find('=');
    const bool is_key =
        equals == std::string::npos ? i + 1 < words.size() && words[i + 1].starts_with('=') : equals > 0;
    if (is_key) overrides.emplace_back();
    if (overrides.empty()) throw InputError(where, text, "KEY=VALUE in the set column");
    overrides.back() += words[i];
  }
  return overrides;
}

}  // namespace hcasim

#include "studies/sweep/axis.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"

namespace hcasim {
namespace {

[[noreturn]] void refuse_long_axis(std::string_view text, const Location& where) {
  throw InputError(where, fmt::format("{} gives more values than the limit of {} points for a sweep",
                                      quote(text), max_sweep_points));
}

/// A parameter that takes a distribution declares no dimension, so the values' own units decide.
std::optional<Dimension> shared_dimension(const ParamSpec& spec, std::span<const std::string> values) {
  if (spec.dimension || !spec.choices.empty()) return spec.dimension;
  for (const Dimension dimension :
       {Dimension::count, Dimension::fraction, Dimension::size, Dimension::time}) {
    const bool fits = std::all_of(values.begin(), values.end(), [&](const std::string& value) {
      try {
        parse_quantity(value, dimension, {});
        return true;
      } catch (const InputError&) {
        return false;
      }
    });
    if (fits) return dimension;
  }
  return std::nullopt;
}

/// Zero needs no unit, so it goes with either.
bool mixes_cycles_and_time(std::span<const Quantity> quantities) {
  const auto has = [&](bool in_cycles) {
    return std::any_of(quantities.begin(), quantities.end(),
                       [&](const Quantity& one) { return one.value != 0 && one.in_cycles == in_cycles; });
  };
  return has(true) && has(false);
}

/// Where "*FACTOR" or "+STEP" starts, or the text's end. The sign in "1e+6" is not a step.
std::size_t step_position(std::string_view text) {
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '*' || (text[i] == '+' && text[i - 1] != 'e' && text[i - 1] != 'E')) return i;
  }
  return text.size();
}

std::vector<std::string> expand_range(std::string_view item, const ParamSpec& spec, const Location& where) {
  const std::size_t dots = item.find("..");
  const std::string_view rest = item.substr(dots + 2);
  const std::size_t sign = step_position(rest);
  const std::vector<std::string> ends{std::string(item.substr(0, dots)), std::string(rest.substr(0, sign))};
  for (const std::string& end : ends) spec.validated(end, where);
  const std::optional<Dimension> dimension = shared_dimension(spec, ends);
  if (!dimension) throw InputError(where, fmt::format("{}: a range needs a number at each end", quote(item)));
  if (sign == rest.size() && dimension != Dimension::count)
    throw InputError(where, item,
                     "a range that ends in a factor or a step, as in 4KiB..1MiB*2 or 0us..20us+5us");

  const bool geometric = sign < rest.size() && rest[sign] == '*';
  const Quantity first = parse_quantity(ends[0], *dimension, where);
  const Quantity last = parse_quantity(ends[1], *dimension, where);
  const Quantity step =
      sign == rest.size()
          ? Quantity{1}
          : parse_quantity(rest.substr(sign + 1), geometric ? Dimension::fraction : *dimension, where);
  if (mixes_cycles_and_time(std::vector{first, last, geometric ? last : step}))
    throw InputError(where, item, "a range that is all in cycles or all in time");
  if (last.value < first.value) throw InputError(where, item, "a range with its lower end first");
  if (geometric && (step.value <= 1 || first.value == 0))
    throw InputError(where, item, "a factor above 1 and a start above 0");
  if (step.value == 0) throw InputError(where, item, "a step above 0");

  // The slack keeps the end of 0..1+0.1, which binary fractions just miss.
  const double steps = 1e-9 + (geometric ? std::log(last.value / first.value) / std::log(step.value)
                                         : (last.value - first.value) / step.value);
  if (steps >= max_sweep_points) refuse_long_axis(item, where);
  std::vector<std::string> values;
  for (int i = 0; i <= static_cast<int>(steps); ++i) {
    const double value = geometric ? first.value * std::pow(step.value, i) : first.value + step.value * i;
    values.push_back(format_quantity({value, last.in_cycles}, *dimension));
  }
  return values;
}

/// Whether the ratios between neighbours are more even than their differences.
bool suits_log_scale(std::vector<double> numbers) {
  std::sort(numbers.begin(), numbers.end());
  if (numbers.size() < 3 || numbers.front() <= 0) return false;
  const double middle = numbers[numbers.size() / 2];
  const std::size_t middle_index = numbers.size() / 2;
  const double share = static_cast<double>(middle_index) / static_cast<double>(numbers.size() - 1);
  const double linear = (middle - numbers.front()) / (numbers.back() - numbers.front());
  const double logarithmic = std::log(middle / numbers.front()) / std::log(numbers.back() / numbers.front());
  return std::abs(logarithmic - share) < std::abs(linear - share);
}

/// Fills in the values, each once, and their numbers if they have any.
void take_values(SweepAxis& axis, const std::vector<std::string>& values, const ParamSpec& spec) {
  axis.dimension = shared_dimension(spec, values);
  std::vector<Quantity> quantities;
  if (axis.dimension) {
    for (const std::string& value : values) quantities.push_back(parse_quantity(value, *axis.dimension, {}));
  }
  if (mixes_cycles_and_time(quantities)) axis.dimension.reset();

  std::set<std::pair<double, std::string>> seen;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!(axis.dimension ? seen.emplace(quantities[i].value, "") : seen.emplace(0, values[i])).second)
      continue;
    axis.values.push_back(values[i]);
    if (!axis.dimension) continue;
    axis.numbers.push_back(quantities[i].value);
    if (quantities[i].in_cycles) axis.dimension = Dimension::count;
  }
  axis.logarithmic = suits_log_scale(axis.numbers);
}

}  // namespace

SweepAxis parse_axis(std::string_view text, const Schema& schema, const Location& where) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos)
    throw InputError(where, text, "KEY=VALUES, as in workload.depth=1,4,16 or workload.size=4KiB..1MiB*2");
  SweepAxis axis{.key = std::string(trim(text.substr(0, equals)))};
  if (schema.find("workload." + axis.key)) axis.key = "workload." + axis.key;
  const std::vector<std::size_t> matches = schema.matching(axis.key, where);
  const ParamSpec& spec = schema.specs()[matches.front()];
  if (schema.find(axis.key)) axis.key = spec.name;

  std::vector<std::string> values;
  for (const std::string& item : split(text.substr(equals + 1), ',')) {
    if (item.empty()) throw InputError(where, fmt::format("{} has an empty value", quote(text)));
    const bool is_range = item.find("..") != std::string::npos && item.find("../") == std::string::npos;
    for (const std::string& value : is_range ? expand_range(item, spec, where) : std::vector{item}) {
      for (const std::size_t match : matches) schema.specs()[match].validated(value, where);
      values.push_back(spec.validated(value, where));
    }
    if (values.size() > max_sweep_points) refuse_long_axis(text, where);
  }
  take_values(axis, values, spec);
  return axis;
}

}  // namespace hcasim

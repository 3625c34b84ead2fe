#include "base/params/schema.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>

#include "base/text.hpp"

namespace hcasim {
namespace {

void check_number(const ParamSpec& spec, Dimension dimension, std::string_view value, const Location& where) {
  constexpr double most_cycles = 1e8;
  const Quantity quantity = parse_quantity(value, dimension, where);
  if (quantity.in_cycles) {
    if (quantity.value > most_cycles) throw InputError(where, value, "at most 100000000cy");
    return;
  }
  if (quantity.value < spec.min || quantity.value > spec.max) {
    throw InputError(where, value,
                     fmt::format("a value from {} to {}", format_quantity({spec.min}, dimension),
                                 format_quantity({spec.max}, dimension)));
  }
  if (spec.power_of_two && !std::has_single_bit(static_cast<std::uint64_t>(quantity.value))) {
    throw InputError(where, value, "a power of two");
  }
}

std::string chosen_word(const ParamSpec& spec, std::string_view value, const Location& where) {
  const std::string word = lower_case(value);
  if (spec.is_flag()) {
    if (word == "on" || word == "yes" || word == "1") return "true";
    if (word == "off" || word == "no" || word == "0") return "false";
  }
  for (const std::string& choice : spec.choices) {
    if (equal_ignoring_case(choice, word)) return choice;
  }
  throw InputError(where, value, fmt::format("one of {}", join(spec.choices, ", ")));
}

}  // namespace

std::string ParamSpec::unit() const {
  constexpr std::array names{"time", "size", "rate", "frequency", "count", "number"};
  if (dimension) return names.at(static_cast<std::size_t>(*dimension));
  if (is_flag()) return "flag";
  return choices.empty() ? "text" : join(choices, "|");
}

std::string ParamSpec::validated(std::string_view value, const Location& where) const {
  value = trim(value);
  try {
    if (!choices.empty()) return chosen_word(*this, value, where);
    if (dimension) check_number(*this, *dimension, value, where);
    if (check) check(value, where);
    return std::string(value);
  } catch (const InputError& error) {
    throw InputError(where, fmt::format("{}: {}", name, error.cause()));
  }
}

void Schema::add(ParamSpec spec) {
  if (find(spec.name)) return;
  indices_[spec.name] = indices_[lower_case(spec.name)] = specs_.size();
  specs_.push_back(std::move(spec));
}

std::optional<std::size_t> Schema::find(std::string_view name) const {
  auto found = indices_.find(name);
  if (found == indices_.end()) found = indices_.find(lower_case(name));
  if (found == indices_.end()) return std::nullopt;
  return found->second;
}

std::size_t Schema::index_of(std::string_view name, const Location& where) const {
  if (const std::optional<std::size_t> index = find(name)) return *index;
  std::vector<std::string> names;
  names.reserve(specs_.size());
  for (const ParamSpec& spec : specs_) names.push_back(spec.name);
  throw InputError(where, unknown_name("parameter", name, names, "'hcasim list params'"));
}

std::vector<std::size_t> Schema::matching(std::string_view pattern, const Location& where) const {
  const std::size_t star = pattern.find('*');
  if (star == std::string_view::npos) return {index_of(pattern, where)};

  const std::string prefix = lower_case(pattern.substr(0, star));
  const std::string suffix = lower_case(pattern.substr(star + 1));
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < specs_.size(); ++i) {
    const std::string name = lower_case(specs_[i].name);
    if (name.size() >= pattern.size() && name.starts_with(prefix) && name.ends_with(suffix))
      found.push_back(i);
  }
  if (found.empty()) throw InputError(where, fmt::format("no parameter matches {}", quote(pattern)));
  return found;
}

}  // namespace hcasim

#include "base/params/config.hpp"

#include <fmt/core.h>

#include <array>

#include "base/params/config_file.hpp"
#include "base/text.hpp"

namespace hcasim {
namespace {

[[noreturn]] void throw_not_a_number(const ParamSpec& spec) {
  throw InputError({}, fmt::format("{} is not a number", spec.name));
}

Dimension dimension_of(const ParamSpec& spec) {
  if (!spec.dimension) throw_not_a_number(spec);
  return *spec.dimension;
}

}  // namespace

std::string_view name_of(Basis basis) {
  constexpr std::array names{"documented", "measured", "fitted", "assumed", "setting"};
  return names.at(static_cast<std::size_t>(basis));
}

Config::Config(std::shared_ptr<const Schema> schema)
    : schema_(std::move(schema)), values_(schema_->specs().size()) {}

const ParamSpec& Config::spec(std::string_view name) const {
  return schema_->specs()[schema_->index_of(name, {})];
}

const Config::Value& Config::value_of(std::string_view name) const {
  const std::shared_ptr<Value>& found = values_[schema_->index_of(name, {})];
  if (!found) throw InputError({}, fmt::format("no config gives a value for {}", name));
  return *found;
}

const Setting& Config::setting(std::string_view name) const { return value_of(name).setting; }

double Config::cycle_ps() const { return 1e12 / number("adapter.clock"); }

double Config::number(std::string_view name) const {
  const std::optional<Quantity>& quantity = value_of(name).quantity;
  if (!quantity) throw_not_a_number(spec(name));
  return quantity->in_cycles ? quantity->value * cycle_ps() : quantity->value;
}

double Config::number_from(std::string_view name, std::string_view value) const {
  const Quantity quantity = parse_quantity(value, dimension_of(spec(name)), {});
  return quantity.in_cycles ? quantity.value * cycle_ps() : quantity.value;
}

void Config::put(std::string_view pattern, const Setting& setting) {
  for (const std::size_t index : schema_->matching(pattern, setting.origin)) {
    const ParamSpec& declared = schema_->specs()[index];
    std::shared_ptr<Value>& stored = values_[index];
    Setting next = setting;
    next.text = declared.validated(setting.text, setting.origin);
    if (next.range) {
      next.range = {declared.validated(next.range->low, setting.origin),
                    declared.validated(next.range->high, setting.origin)};
    } else if (stored) {
      next.range = stored->setting.range;
    }
    if (stored.use_count() != 1) stored = std::make_shared<Value>();
    if (declared.dimension) stored->quantity = parse_quantity(next.text, *declared.dimension, {});
    stored->setting = std::move(next);
    if (!declared.part_folder.empty()) put_part(declared.part_folder + stored->setting.text);
  }
}

void Config::put_part(const std::string& name) {
  const std::vector<ConfigFile> chain = read_config_chain(name, ConfigKind::adapter, {});
  for (const ConfigFile::Entry& entry : chain.back().entries) {
    const std::shared_ptr<Value>& present = values_[schema_->index_of(entry.pattern, {})];
    if (!present || !present->setting.chosen_by_user) put(entry.pattern, entry.setting);
  }
}

void Config::set(std::string_view pattern, std::string_view value, const Location& origin) {
  put(pattern,
      {.text = std::string(value), .source = "set by the user", .origin = origin, .chosen_by_user = true});
}

void Config::assign(std::string_view assignment, const Location& origin) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) throw InputError(origin, assignment, "KEY=VALUE");
  set(trim(assignment.substr(0, equals)), assignment.substr(equals + 1), origin);
}

void Config::set_number(std::string_view name, double value) {
  const Dimension dimension = dimension_of(spec(name));
  Setting changed = setting(name);
  const bool in_cycles = parse_quantity(changed.text, dimension, {}).in_cycles;
  const bool in_bits = dimension == Dimension::rate && lower_case(changed.text).ends_with("bit/s");
  changed.text = in_bits ? fmt::format("{:.9g}Mbit/s", value * 8 / 1e6)
                         : format_quantity({in_cycles ? value / cycle_ps() : value, in_cycles}, dimension);
  put(name, changed);
}

}  // namespace hcasim

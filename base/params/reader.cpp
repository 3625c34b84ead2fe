#include "base/params/reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/params/config.hpp"
#include "base/text.hpp"

namespace hcasim {
namespace {

ParamKind usual_kind(Dimension dimension) {
  switch (dimension) {
    case Dimension::time:
      return ParamKind::cost;
    case Dimension::rate:
    case Dimension::frequency:
      return ParamKind::rate;
    case Dimension::size:
    case Dimension::count:
      return ParamKind::size;
    case Dimension::fraction:
      break;
  }
  return ParamKind::share;
}

}  // namespace

double ParamReader::numeric(std::string_view name, std::string_view meaning, Dimension dimension, double min,
                            double max, bool power_of_two) {
  if (config_ != nullptr) return config_->number(name);
  schema_->add({.name = std::string(name),
                .meaning = std::string(meaning),
                .dimension = dimension,
                .min = min,
                .max = max,
                .power_of_two = power_of_two,
                .kind = kind_.value_or(usual_kind(dimension))});
  return min;
}

Time ParamReader::time(std::string_view name, std::string_view meaning, Time max) {
  return Time::from_ps(numeric(name, meaning, Dimension::time, 0, static_cast<double>(max.ps)));
}

Rate ParamReader::rate(std::string_view name, std::string_view meaning) {
  return Rate::from_bytes_per_second(numeric(name, meaning, Dimension::rate, 1e6, 1e12));
}

Time ParamReader::period(std::string_view name, std::string_view meaning) {
  return Time::from_ps(1e12 / numeric(name, meaning, Dimension::frequency, 1e6, 1e10));
}

std::uint64_t ParamReader::size(std::string_view name, std::string_view meaning, Limits limits) {
  return static_cast<std::uint64_t>(numeric(name, meaning, Dimension::size, static_cast<double>(limits.min),
                                            static_cast<double>(limits.max), limits.power_of_two));
}

std::uint64_t ParamReader::count(std::string_view name, std::string_view meaning, Limits limits) {
  return static_cast<std::uint64_t>(numeric(name, meaning, Dimension::count, static_cast<double>(limits.min),
                                            static_cast<double>(limits.max), limits.power_of_two));
}

std::uint32_t ParamReader::size32(std::string_view name, std::string_view meaning, Limits limits) {
  return static_cast<std::uint32_t>(size(name, meaning, limits));
}

std::uint32_t ParamReader::count32(std::string_view name, std::string_view meaning, Limits limits) {
  return static_cast<std::uint32_t>(count(name, meaning, limits));
}

double ParamReader::number(std::string_view name, std::string_view meaning, double min, double max) {
  return numeric(name, meaning, Dimension::fraction, min, max);
}

bool ParamReader::flag(std::string_view name, std::string_view meaning) {
  return choice_index(name, meaning, {"false", "true"}) == 1;
}

std::size_t ParamReader::choice_index(std::string_view name, std::string_view meaning,
                                      std::initializer_list<std::string_view> words,
                                      std::string_view part_folder) {
  if (config_ != nullptr) {
    return static_cast<std::size_t>(std::find(words.begin(), words.end(), config_->text(name)) -
                                    words.begin());
  }
  schema_->add({.name = std::string(name),
                .meaning = std::string(meaning),
                .choices = std::vector<std::string>(words.begin(), words.end()),
                .part_folder = std::string(part_folder),
                .kind = kind_.value_or(ParamKind::choice)});
  return 0;
}

Distribution ParamReader::distribution(std::string_view name, std::string_view meaning, Dimension dimension,
                                       double max) {
  if (config_ != nullptr) return Distribution::parse(config_->text(name), dimension, {});
  const auto check = [dimension, max](std::string_view value, const Location& where) {
    if (Distribution::parse(value, dimension, where).largest() > max) {
      throw InputError(where, value, fmt::format("nothing above {}", format_quantity({max}, dimension)));
    }
  };
  schema_->add({.name = std::string(name),
                .meaning = std::string(meaning),
                .check = check,
                .kind = kind_.value_or(usual_kind(dimension))});
  return {};
}

std::string ParamReader::text(std::string_view name, std::string_view meaning, TextCheck check) {
  if (config_ != nullptr) return config_->text(name);
  schema_->add({.name = std::string(name),
                .meaning = std::string(meaning),
                .check = check,
                .kind = kind_.value_or(ParamKind::choice)});
  return {};
}

void ParamReader::require(bool holds, std::initializer_list<std::string_view> names,
                          std::string_view rule) const {
  if (holds || config_ == nullptr) return;
  const Setting* blamed = &config_->setting(*names.begin());
  std::vector<std::string> values;
  for (const std::string_view name : names) {
    const Setting& setting = config_->setting(name);
    if (setting.chosen_by_user && !blamed->chosen_by_user) blamed = &setting;
    values.push_back(fmt::format("{} = {}", name, setting.text));
  }
  throw InputError(blamed->origin, fmt::format("{}: {}", join(values, ", "), rule));
}

}  // namespace hcasim

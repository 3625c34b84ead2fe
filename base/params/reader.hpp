#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

#include "base/distribution.hpp"
#include "base/error.hpp"
#include "base/params/kind.hpp"
#include "base/units.hpp"

namespace hcasim {

class Config;
class Schema;

/// The values that a count or size may take.
struct Limits {
  std::uint64_t min = 0;
  std::uint64_t max = 0;
  bool power_of_two = false;
};

/// Declares parameters and reads them, with one piece of code for both:
///
///     LinkParams read_link_params(ParamReader& p) {
///       return {.rate = p.rate("link.rate", "Data rate of each direction")};
///     }
///
/// Given a schema, each call adds its declaration and returns the least value allowed. Given a config, it
/// returns the value. So a function that reads parameters must read all of them, whatever their values.
class ParamReader {
 public:
  explicit ParamReader(Schema& schema) : schema_(&schema) {}
  explicit ParamReader(const Config& config) : config_(&config) {}

  /// A reader whose parameters are all of that kind. Otherwise a time is a cost, a rate or frequency a rate,
  /// a size or count a size, a number a share, and anything else a choice.
  ParamReader as(ParamKind kind) const {
    ParamReader reader = *this;
    reader.kind_ = kind;
    return reader;
  }

  Time time(std::string_view name, std::string_view meaning, Time max = Time::from_seconds(1));
  Rate rate(std::string_view name, std::string_view meaning);
  /// Declared as a frequency; returns the length of one cycle.
  Time period(std::string_view name, std::string_view meaning);
  std::uint64_t size(std::string_view name, std::string_view meaning, Limits limits);
  std::uint64_t count(std::string_view name, std::string_view meaning, Limits limits);
  std::uint32_t size32(std::string_view name, std::string_view meaning, Limits limits);
  std::uint32_t count32(std::string_view name, std::string_view meaning, Limits limits);
  double number(std::string_view name, std::string_view meaning, double min, double max);
  double fraction(std::string_view name, std::string_view meaning) { return number(name, meaning, 0, 1); }
  bool flag(std::string_view name, std::string_view meaning);
  /// No draw may exceed `max`, in the dimension's base unit.
  Distribution distribution(std::string_view name, std::string_view meaning, Dimension dimension, double max);

  /// `words` are in the order of the enumerators.
  template <typename Enum>
  Enum choice(std::string_view name, std::string_view meaning,
              std::initializer_list<std::string_view> words) {
    return static_cast<Enum>(choice_index(name, meaning, words));
  }

  /// A choice that brings with it the values of the shipped file of that name in `folder`.
  template <typename Enum>
  Enum part(std::string_view name, std::string_view meaning, std::string_view folder,
            std::initializer_list<std::string_view> words) {
    return static_cast<Enum>(choice_index(name, meaning, words, folder));
  }

  /// Free text, empty while declaring. `check` throws InputError for a bad value.
  using TextCheck = void (*)(std::string_view, const Location&);
  std::string text(std::string_view name, std::string_view meaning, TextCheck check = nullptr);

  /// A rule that ties parameters together. If it is broken, blames the one among `names` that the user set.
  void require(bool holds, std::initializer_list<std::string_view> names, std::string_view rule) const;

 private:
  double numeric(std::string_view name, std::string_view meaning, Dimension dimension, double min, double max,
                 bool power_of_two = false);
  std::size_t choice_index(std::string_view name, std::string_view meaning,
                           std::initializer_list<std::string_view> words, std::string_view part_folder = {});

  Schema* schema_ = nullptr;
  const Config* config_ = nullptr;
  std::optional<ParamKind> kind_;
};

/// Runs one of the `read_..._params` functions on a config.
template <typename Read>
auto read_params(const Config& config, Read read) {
  ParamReader reader(config);
  return read(reader);
}

}  // namespace hcasim

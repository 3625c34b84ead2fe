#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/params/schema.hpp"

namespace hcasim {

/// How far a value can be trusted. A setting is no claim about the system at all.
enum class Basis : std::uint8_t { documented, measured, fitted, assumed, setting };

std::string_view name_of(Basis basis);

struct PlausibleRange {
  std::string low;
  std::string high;
};

/// A parameter's value, as it was written, and where it comes from.
struct Setting {
  std::string text;
  Basis basis = Basis::assumed;
  std::string source;
  std::optional<PlausibleRange> range;
  Location origin;
  /// The user gave a bare value, so studies that vary uncertain parameters leave this one alone.
  bool chosen_by_user = false;
};

/// A value for each parameter of a schema. Every value has been validated against its declaration.
class Config {
 public:
  explicit Config(std::shared_ptr<const Schema> schema);

  const Schema& schema() const { return *schema_; }
  const ParamSpec& spec(std::string_view name) const;
  const Setting& setting(std::string_view name) const;
  const std::string& text(std::string_view name) const { return setting(name).text; }

  /// A numeric parameter in its base unit, with cycles turned into picoseconds by `adapter.clock`.
  double number(std::string_view name) const;
  /// What `value` (the end of a range, say) would come to for that parameter.
  double number_from(std::string_view name, std::string_view value) const;

  /// Stores a setting under every name that `pattern` matches. Without a range it keeps the earlier one.
  void put(std::string_view pattern, const Setting& setting);
  /// Stores a value of the user's own.
  void set(std::string_view pattern, std::string_view value, const Location& origin);
  /// The same for "KEY=VALUE".
  void assign(std::string_view assignment, const Location& origin);
  /// Changes a numeric value, given in its base unit, and keeps its basis and range. Cycles stay cycles, and
  /// bits bits.
  void set_number(std::string_view name, double value);

 private:
  struct Value {
    Setting setting;
    std::optional<Quantity> quantity;  ///< If the parameter is a number.
  };

  const Value& value_of(std::string_view name) const;
  double cycle_ps() const;
  void put_part(const std::string& name);

  std::shared_ptr<const Schema> schema_;
  /// Copies of a config share the values that neither has changed, since a study makes thousands.
  std::vector<std::shared_ptr<Value>> values_;
};

}  // namespace hcasim

#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/params/reader.hpp"
#include "base/quantity.hpp"

namespace hcasim {

/// What a parameter is, apart from its value.
struct ParamSpec {
  std::string name;
  std::string meaning;
  /// Set for numbers, which lie in [min, max] in the base unit.
  std::optional<Dimension> dimension;
  double min = 0;
  double max = 0;
  bool power_of_two = false;
  /// Set for a choice between words; a flag's are "false" and "true".
  std::vector<std::string> choices;
  /// Set if each choice names a shipped file in this folder, whose values come with it.
  std::string part_folder;
  /// Set for free text. Throws InputError for a bad value.
  std::function<void(std::string_view, const Location&)> check;
  ParamKind kind = ParamKind::choice;

  bool is_flag() const { return choices.size() == 2 && choices[0] == "false"; }
  /// For listings: "time", "size", "flag", "lru|fifo|random"...
  std::string unit() const;
  /// The value as it is stored. Throws InputError if this parameter cannot take it.
  std::string validated(std::string_view value, const Location& where) const;
};

/// Every parameter that exists, in the order of declaration.
class Schema {
 public:
  /// A name that is declared again keeps its first declaration.
  void add(ParamSpec spec);
  const std::vector<ParamSpec>& specs() const { return specs_; }

  /// Letter case does not matter.
  std::optional<std::size_t> find(std::string_view name) const;
  /// Throws an InputError that offers the nearest name.
  std::size_t index_of(std::string_view name, const Location& where) const;
  /// As `index_of`, but one `*` may stand for any part of the name.
  std::vector<std::size_t> matching(std::string_view pattern, const Location& where) const;

 private:
  struct NameHash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  std::vector<ParamSpec> specs_;
  /// By each name as declared, and in lower case.
  std::unordered_map<std::string, std::size_t, NameHash, std::equal_to<>> indices_;
};

/// The parameters that some `read_..._params` functions declare.
Schema schema_of(auto... reads) {
  Schema schema;
  ParamReader declaring(schema);
  (reads(declaring), ...);
  return schema;
}

}  // namespace hcasim

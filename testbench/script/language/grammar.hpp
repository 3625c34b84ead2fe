#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "testbench/script/language/names.hpp"

namespace hcasim::script {

enum class ValueType : std::uint8_t { size, number, time, flag, rights, one_right, buffer, pieces, mode };

struct FieldSpec {
  std::string_view name;
  Field field = Field::size;
  ValueType type = ValueType::number;
  std::uint64_t min = 0;
  std::uint64_t max = ~std::uint64_t{0};
};

enum class Space : std::uint8_t { either, kernel, user };

/// A statement is `[NAME =] verb objects... values... option=value...`.
struct VerbSpec {
  std::string_view name;
  Verb verb = Verb::mark;
  std::string_view usage;
  Space space = Space::either;
  Kind makes = Kind::none;
  std::vector<Kind> objects;
  std::vector<FieldSpec> values;
  std::vector<FieldSpec> options;

  bool needs_a_name() const { return usage.starts_with("NAME ="); }
};

/// Every verb but `expect`.
std::span<const VerbSpec> verb_specs();

/// Takes the next word as that field of the step.
void read_field(const FieldSpec& spec, Words& words, const Names& names, Step& step);

}  // namespace hcasim::script

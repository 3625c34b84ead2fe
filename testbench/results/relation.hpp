#pragma once

#include <cstdint>

namespace hcasim {

/// How a script's expectation, or a term of `--require`, compares two numbers.
enum class Relation : std::uint8_t { equal, not_equal, less, at_most, greater, at_least };

constexpr bool relation_holds(Relation relation, double found, double expected) {
  switch (relation) {
    case Relation::equal:
      return found == expected;
    case Relation::not_equal:
      return found != expected;
    case Relation::less:
      return found < expected;
    case Relation::at_most:
      return found <= expected;
    case Relation::greater:
      return found > expected;
    case Relation::at_least:
      break;
  }
  return found >= expected;
}

}  // namespace hcasim

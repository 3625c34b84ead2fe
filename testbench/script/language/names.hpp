#pragma once

#include <map>
#include <string>
#include <string_view>

#include "testbench/script/language/script.hpp"
#include "testbench/script/language/words.hpp"

namespace hcasim::script {

/// What a name can stand for. An operand takes a set of them.
enum class Kind : std::uint16_t {
  none = 0,
  buffer = 1 << 0,
  peer_data = 1 << 1,
  region = 1 << 2,
  fmr = 1 << 3,
  pool = 1 << 4,
  fast_region = 1 << 5,
  window = 1 << 6,
  mode = 1 << 7,
  mark = 1 << 8,
  key = 1 << 9,
  pool_key = 1 << 10,
  request = 1 << 11,
  child = 1 << 12,
  child_buffer = 1 << 13,
  /// Its line had a mistake, so its uses are not blamed too.
  unknown = 0xFFFF,
};

constexpr Kind operator|(Kind a, Kind b) {
  return static_cast<Kind>(static_cast<unsigned>(a) | static_cast<unsigned>(b));
}

inline constexpr Kind any_data = Kind::buffer | Kind::peer_data | Kind::child_buffer;
inline constexpr Kind any_key = Kind::key | Kind::pool_key | Kind::request | Kind::region;

struct Named {
  StepId id = 0;
  Kind kind = Kind::unknown;
  /// Of a buffer, or of what a key was made for. Without one, an access must give its own.
  std::optional<std::uint64_t> length;
};

/// The names in force at one point of a script. Letter case does not matter.
class Names {
 public:
  /// Throws InputError if `name` cannot be one. A name that is given again stands for the new object from
  /// then on.
  void define(std::string_view name, const Named& named, const Location& where);
  /// Takes the next word, which must name one of `kinds`.
  const Named& take(Words& words, Kind kinds) const;

 private:
  std::map<std::string, Named> names_;
};

}  // namespace hcasim::script

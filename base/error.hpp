#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace hcasim {

/// Where a piece of input came from: a file and line, or an option such as `--set` with line 0.
struct Location {
  std::string file;
  std::uint64_t line = 0;

  std::string text() const;
};

/// Something the user got wrong. The program exits with status 2.
class InputError : public std::runtime_error {
 public:
  InputError(Location where, std::string cause);
  /// "found X, expected Y". What was found is shortened and its control characters are escaped.
  InputError(Location where, std::string_view found, std::string_view expected);

  const Location& where() const { return where_; }
  const std::string& cause() const { return cause_; }

 private:
  Location where_;
  std::string cause_;
};

/// The simulation could not finish: a deadlock or a broken invariant. The program exits with status 3.
class SimulationError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn, gnu::cold]] void broken_invariant(std::string_view what);

/// Stops the run if something that the program itself guarantees does not hold.
inline void invariant(bool holds, const char* what) {
  if (!holds) [[unlikely]] {
    broken_invariant(what);
  }
}

}  // namespace hcasim

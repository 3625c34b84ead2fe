#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "base/error.hpp"

// SystemC elaborates once per process, so each simulation gets a child process of its own. The parent must
// have one thread and must never elaborate. A child does not outlive it.

namespace hcasim {

/// What a child handed back.
struct ChildOutcome {
  enum class Kind : std::uint8_t { value, input_error, simulation_error };

  Kind kind = Kind::value;
  std::string text;  ///< The value, or the error's message.

  bool ok() const { return kind == Kind::value; }
  /// Throws what the child threw, as InputError or SimulationError.
  const std::string& value() const;
};

/// Is told how many simulations have ended, and how many there are.
using RunProgress = std::function<void(std::size_t, std::size_t)>;
/// Each is given the child's number.
using ChildBody = std::function<std::string(std::size_t)>;
using ChildDone = std::function<void(std::size_t, const ChildOutcome&)>;

/// Runs `body(0)` to `body(count - 1)`, each in a child and `jobs` at a time. `done` is called in the parent
/// and in that order, so it meets the same error first whatever `jobs` is. If it throws, the children still
/// running are killed.
void run_in_children(std::size_t count, unsigned jobs, const ChildBody& body, const ChildDone& done,
                     const RunProgress& progress = {});
/// The same, but `done` is called as each child ends.
void run_in_children_unordered(std::size_t count, unsigned jobs, const ChildBody& body,
                               const ChildDone& done);

/// Runs one child and returns its value, or throws its error.
std::string run_in_child(const std::function<std::string()>& body);

/// Raises the limit on open files as far as this process may.
void allow_many_files();

/// The cores that this process may use.
unsigned available_cores();

}  // namespace hcasim

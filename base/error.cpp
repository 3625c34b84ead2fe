#include "base/error.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/text.hpp"

namespace hcasim {

std::string Location::text() const { return line == 0 ? file : fmt::format("{}:{}", file, line); }

InputError::InputError(Location where, std::string cause)
    : std::runtime_error(where.file.empty() ? cause : fmt::format("{}: {}", where.text(), cause)),
      where_(std::move(where)),
      cause_(std::move(cause)) {}

InputError::InputError(Location where, std::string_view found, std::string_view expected)
    : InputError(std::move(where), fmt::format("found {}, expected {}", quote(found), expected)) {}

void broken_invariant(std::string_view what) {
  throw SimulationError(fmt::format("internal error: {}", what));
}

}  // namespace hcasim

#pragma once

#include <stdexcept>

namespace hcasim::measure {

/// What the user asked for cannot be done. Nothing more is measured.
struct UsageError : std::runtime_error {
  using runtime_error::runtime_error;
};

/// The device or the host lacks what an experiment needs, so it is skipped.
struct Lacking : std::runtime_error {
  using runtime_error::runtime_error;
};

/// An experiment went wrong. The others go on.
struct Failure : std::runtime_error {
  using runtime_error::runtime_error;
};

}  // namespace hcasim::measure

#pragma once

#include "traces/reading/format.hpp"

namespace hcasim::traces {

struct Choice {
  const Format* format = nullptr;  ///< Null if the file holds nothing but comments.
  bool binary = false;
};

/// The format that the user named, or the one that the file's content shows.
/// Throws an InputError that names the candidates if there is none, or more than one.
Choice choose_format(const TraceInput& input, const TraceFile& file);

}  // namespace hcasim::traces

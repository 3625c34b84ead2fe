#pragma once

#include <span>
#include <string>
#include <string_view>

#include "base/quantity.hpp"

namespace hcasim::script {

/// A number about the client that a script can expect.
struct Measure {
  enum class Source : std::uint8_t {
    elapsed,
    commands,
    command,
    counter,
    gauge,
    mpt_entries,
    violations,
    wrong_page_accesses,
    excess_bytes,
    linger
  };

  std::string_view name;
  Dimension dimension = Dimension::count;
  Source source = Source::elapsed;
  /// Whether it adds up as the script runs, and so can be counted from a mark.
  bool accumulates = true;
  /// Which counter or gauge.
  std::size_t index = 0;
};

std::span<const Measure> all_measures();

/// How a step can end, beside the driver's errnos and the names of error completions.
inline constexpr std::string_view status_ok = "ok";
inline constexpr std::string_view status_too_big = "too_big";
inline constexpr std::string_view status_no_key = "no_key";
inline constexpr std::string_view status_disconnected = "disconnected";

/// The status of a completion with that syndrome; empty if there is no such syndrome.
std::string_view completion_status(std::uint8_t syndrome);
std::span<const std::string> all_statuses();

}  // namespace hcasim::script

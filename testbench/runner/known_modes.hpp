#pragma once

#include "base/error.hpp"
#include "host_driver/modes/table.hpp"

namespace hcasim {

/// The mode that replays a trace's own registrations.
inline constexpr std::string_view as_recorded_name = "as_recorded";

/// The driver's modes, those that a program has registered, and the testbench's own.
std::span<const ModeInfo> known_modes();
/// Throws an InputError that offers the nearest name.
const ModeInfo& known_mode(std::string_view name, const Location& where);

}  // namespace hcasim

#pragma once

#include <optional>
#include <string_view>

#include "traces/reading/fields.hpp"

namespace hcasim::traces {

/// ISO 8601: "2024-03-01T12:00:00.5", or with a blank for the T, and with "Z" or an offset such as "+01:00".
std::optional<Stamp> to_date_and_time(std::string_view text);

/// For a time column without a unit: the one that makes `first` a date of this century, or else seconds.
Time likely_time_unit(Stamp first);

}  // namespace hcasim::traces

#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "studies/predictor.hpp"

// What perftest and the OSU benchmarks print, as measurements.

namespace hcasim {

/// The text may hold any number of runs of both tools. Nothing if it holds none. Throws InputError.
std::optional<MeasurementTable> parse_lab_output(std::string_view text, const std::string& name);

/// The rows of a run carry its settings, such as the MTU. This takes away, with a warning, those that the
/// adapter to be simulated cannot have. Throws InputError.
void drop_impossible_settings(MeasurementTable& table, const RowOverrides& overrides);

}  // namespace hcasim

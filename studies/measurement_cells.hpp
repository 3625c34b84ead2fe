#pragma once

#include "studies/measurement.hpp"

// Each reads one cell of a measurement table, or the option that stands for it, and throws InputError.

namespace hcasim {

std::uint64_t parse_trial_size(std::string_view text, const Location& where);
std::uint32_t parse_trial_depth(std::string_view text, const Location& where);
std::string parse_trial_mode(std::string_view text, const Location& where);
Statistic parse_statistic(std::string_view text, const Location& where);
/// "5%" or "0.05".
double parse_tolerance(std::string_view text, const Location& where);
CommandPhase parse_command_phase(std::string_view text, const Location& where);
RowUse parse_row_use(std::string_view text, const Location& where);
Limit parse_limit(std::string_view text, const Location& where);
/// Removes the sign from a value that is written as a budget, such as "<=80".
std::optional<Limit> take_limit_sign(std::string_view& value);
/// Any spelling that a quantity may have, such as µs or Gbps, comes to one of a few units.
MeasuredUnit parse_measured_unit(const std::string& text, const Measurement& row);
/// Blanks part the overrides, but may also stand around an equals sign or before a unit.
std::vector<std::string> parse_row_overrides(const std::string& text, const Location& where);

}  // namespace hcasim

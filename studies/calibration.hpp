#pragma once

#include <functional>
#include <string>
#include <vector>

#include "studies/check.hpp"

namespace hcasim {

struct CalibrationRequest {
  RowOverrides overrides;
  /// Each is a name or a pattern, perhaps with a range of its own: "link.rate=4Gbit/s:16Gbit/s".
  std::vector<std::string> keys;
  unsigned jobs = 1;
  RunProgress progress;
  /// Is told the root mean square error of the `fit` rows after each round.
  std::function<void(unsigned, double)> on_round;
};

/// Starts the doubt of a parameter for which others can make up; their names follow. Configs keep it in the
/// parameter's source, where the study of ranges looks for it.
inline constexpr std::string_view doubt_between_parameters = "the data cannot tell it apart from ";

struct FittedParameter {
  std::string name;
  std::string before;
  std::string after;
  PlausibleRange range;
  /// Why the value should not be taken at its word; empty if the rows decide it.
  std::string doubt;
};

struct Calibration {
  std::string table;
  std::string base;  ///< The config that the result extends.
  /// What `--set` changed, on which the fit rests as well.
  std::vector<std::pair<std::string, std::string>> fixed;
  std::vector<FittedParameter> parameters;
  std::vector<CheckedRow> before;
  std::vector<CheckedRow> after;
  std::vector<std::string> warnings;
};

/// The config that a calibration to this table extends: `--config`, or else the first that a row names.
std::string calibration_base(const MeasurementTable& table, const RowOverrides& overrides);

/// Fits to the table's `fit` rows. Its `check` rows are run only before and after. Throws InputError.
Calibration calibrate(const MeasurementTable& table, const CalibrationRequest& request);

}  // namespace hcasim

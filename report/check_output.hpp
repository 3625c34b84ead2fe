#pragma once

#include <span>
#include <string>

#include "studies/calibration.hpp"
#include "studies/check.hpp"

// What bench, check and calibrate print and write.

namespace hcasim {

/// Worst first. Of a long table it shows the worst rows only, unless `every_row` is set.
std::string check_text(const CheckResult& result, bool every_row);
std::string check_json(const CheckResult& result);
/// One test case for each row.
std::string check_junit(const CheckResult& result);

std::string bench_text(std::span<const Measurement> rows);
std::string bench_json(std::span<const Measurement> rows);

std::string calibration_text(const Calibration& calibration);
std::string calibration_json(const Calibration& calibration);
/// A config that extends `base`, which is the calibration's base as that file must name it.
std::string calibration_toml(const Calibration& calibration, const std::string& base);

}  // namespace hcasim

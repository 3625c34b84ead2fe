#pragma once

#include <optional>
#include <span>
#include <string>

#include "studies/calibration.hpp"
#include "studies/check.hpp"
#include "studies/difference.hpp"

// What bench, check, diff and calibrate print and write.

namespace hcasim {

/// Worst first. Of a long table it shows only a few rows of each cause, unless `every_row` is set.
std::string check_text(const CheckResult& result, bool every_row);
/// `updated` is the number of values that `--update` changed.
std::string check_json(const CheckResult& result, std::optional<std::size_t> updated = {});
/// One test case for each row: the failures cause by cause, and then those that pass.
std::string check_junit(const CheckResult& result);
/// For a pull request.
std::string check_markdown(const CheckResult& result);

/// The largest changes, unless `every_row` is set.
std::string difference_text(const Difference& difference, bool every_row);
std::string difference_json(const Difference& difference);

std::string bench_text(std::span<const Measurement> rows);
std::string bench_json(std::span<const Measurement> rows);

std::string calibration_text(const Calibration& calibration);
std::string calibration_json(const Calibration& calibration);
/// A config that extends `base`, which is the calibration's base as that file must name it.
std::string calibration_toml(const Calibration& calibration, const std::string& base);

}  // namespace hcasim

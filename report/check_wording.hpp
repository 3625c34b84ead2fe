#pragma once

#include <string>
#include <vector>

#include "studies/check.hpp"

// What the reports of a check have in common.

namespace hcasim {

/// Some failures under one heading.
struct FailureGroup {
  std::string cause;    ///< "WRITE_MTT execute +2.0 us"; empty if the check names no causes.
  std::string heading;  ///< With the count of rows that follow, and the config if the check has several.
  /// The cause's own row, then the budgets that it breaks, then the rest, worst first.
  std::vector<const CheckedRow*> rows;
};

std::vector<FailureGroup> failure_groups(const CheckResult& result);

/// "14.628", or "<=80" for a budget.
std::string expected_text(const Measurement& row);
/// "Passed: ..." or "FAILED: ...".
std::string check_verdict(const CheckResult& result);

}  // namespace hcasim

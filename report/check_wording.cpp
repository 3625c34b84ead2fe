#include "report/check_wording.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace hcasim {

std::vector<FailureGroup> failure_groups(const CheckResult& result) {
  if (result.passed()) return {};
  if (result.causes.empty()) {
    std::vector<const CheckedRow*> failures = worst_first(result.rows);
    failures.resize(summarize_errors(result.rows).failed);
    return {{"", "Out of tolerance", failures}};
  }
  const bool several_configs =
      std::any_of(result.rows.begin(), result.rows.end(), [&](const CheckedRow& row) {
        return row.measurement.config != result.rows.front().measurement.config;
      });
  std::vector<FailureGroup> groups;
  for (const FailureCause& cause : result.causes) {
    FailureGroup group{cause.title,
                       several_configs ? fmt::format("{}: {}", cause.config, cause.title) : cause.title};
    const std::size_t followers = cause.rows.size() - 1;
    if (followers == 1) group.heading += "; 1 row follows from it";
    if (followers > 1) group.heading += fmt::format("; {} rows follow from it", followers);
    for (const std::size_t place : cause.rows) group.rows.push_back(&result.rows[place]);
    // A phase that was next to nothing has a vast error, and says less than the call that it is part of.
    const auto weight = [](const CheckedRow* row) {
      return std::tuple(row->measurement.limit.has_value(), !row->measurement.phase, row->miss());
    };
    std::stable_sort(group.rows.begin() + 1, group.rows.end(),
                     [&](const CheckedRow* a, const CheckedRow* b) { return weight(a) > weight(b); });
    groups.push_back(std::move(group));
  }
  return groups;
}

std::string expected_text(const Measurement& row) {
  return fmt::format("{}{:.5g}", row.limit_sign(), row.value);
}

std::string check_verdict(const CheckResult& result) {
  const ErrorSummary all = summarize_errors(result.rows);
  if (all.failed == 0) return fmt::format("Passed: {0} of {0} rows within tolerance.", all.rows);
  return fmt::format("FAILED: {} of {} rows out of tolerance.", all.failed, all.rows);
}

}  // namespace hcasim

#include <fmt/core.h>

#include "report/check_output.hpp"
#include "report/text_table.hpp"

namespace hcasim {

std::string calibration_text(const Calibration& calibration) {
  TextTable parameters("lrrl");
  parameters.add({"parameter", "before", "after", "range"});
  for (const FittedParameter& parameter : calibration.parameters) {
    parameters.add({parameter.name, parameter.before, parameter.after,
                    fmt::format("{} to {}", parameter.range.low, parameter.range.high),
                    parameter.doubt.empty() ? "" : "(see the warning)"});
  }
  TextTable errors("lrrrrrr");
  errors.add({"error of", "rows", "median before", "after", "worst before", "after", "out of tolerance"});
  for (const RowUse use : {RowUse::fit, RowUse::check}) {
    const ErrorSummary before = summarize_errors(calibration.before, use);
    const ErrorSummary after = summarize_errors(calibration.after, use);
    std::vector<std::string> line{fmt::format("{} rows", name_of(use)), std::to_string(after.rows)};
    if (after.rows != 0) {
      line.insert(line.end(), {fine_percent_text(before.median), fine_percent_text(after.median),
                               fine_percent_text(before.worst), fine_percent_text(after.worst),
                               std::to_string(after.failed)});
    }
    errors.add(std::move(line));
  }
  return parameters.text() + "\n" + errors.text();
}

}  // namespace hcasim

#include <fmt/core.h>

#include "base/text_file.hpp"
#include "report/check_output.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

/// XML has no way to write most control characters, so they become blanks.
std::string junit_attribute(const std::string& text) {
  std::string escaped;
  for (const char c : decode_text(text)) {
    if (c == '&' || c == '<' || c == '>' || c == '"') {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      escaped += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return escaped;
}

std::string junit_case(const CheckedRow& row) {
  const Measurement& measured = row.measurement;
  const std::string start = fmt::format(
      R"(    <testcase classname="{}" name="{}" file="{}" line="{}")",
      junit_attribute(fmt::format("{}.{}", measured.config, measured.experiment->name)),
      junit_attribute(measured.label()), junit_attribute(measured.where.file), measured.where.line);
  if (row.pass) return start + "/>\n";
  const std::string message = fmt::format(
      "expected {0:.6g} {2}, predicted {1:.6g} {2}: an error of {3}, where {4:g}% is allowed", measured.value,
      row.predicted, measured.unit.name, change_text(row.error), row.tolerance * 100);
  return fmt::format(
      "{0}>\n      <failure type=\"tolerance\" message=\"{1}\">{1}</failure>\n    </testcase>\n", start,
      message);
}

}  // namespace

std::string check_junit(const CheckResult& result) {
  const ErrorSummary all = summarize_errors(result.rows);
  const std::string counts = fmt::format(R"(tests="{}" failures="{}" errors="0")", all.rows, all.failed);
  std::string text = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"hcasim check\" {0}>\n"
      "  <testsuite name=\"{1}\" {0}>\n",
      counts, junit_attribute(result.table));
  for (const CheckedRow& row : result.rows) text += junit_case(row);
  return text + "  </testsuite>\n</testsuites>\n";
}

}  // namespace hcasim

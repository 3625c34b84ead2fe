#include <fmt/core.h>

#include <algorithm>
#include <pugixml.hpp>
#include <sstream>

#include "base/text_file.hpp"
#include "report/check_output.hpp"
#include "report/check_wording.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

/// XML has no way to write most control characters, so they become blanks.
std::string junit_text(const std::string& bytes) {
  std::string text = decode_text(bytes);
  std::replace_if(text.begin(), text.end(), [](char c) { return static_cast<unsigned char>(c) < ' '; }, ' ');
  return text;
}

void add_attribute(pugi::xml_node element, const char* name, const std::string& value) {
  element.append_attribute(name) = junit_text(value).c_str();
}

pugi::xml_node add_suite(pugi::xml_node parent, const char* kind, const std::string& name,
                         const ErrorSummary& all) {
  const pugi::xml_node suite = parent.append_child(kind);
  add_attribute(suite, "name", name);
  add_attribute(suite, "tests", std::to_string(all.rows));
  add_attribute(suite, "failures", std::to_string(all.failed));
  add_attribute(suite, "errors", "0");
  return suite;
}

pugi::xml_node add_test_case(pugi::xml_node suite, const Measurement& row) {
  const pugi::xml_node test = suite.append_child("testcase");
  add_attribute(test, "classname", fmt::format("{}.{}", row.config, row.experiment->name));
  add_attribute(test, "name", row.label());
  add_attribute(test, "file", row.where.file);
  add_attribute(test, "line", std::to_string(row.where.line));
  return test;
}

void add_failure(pugi::xml_node test, const CheckedRow& row, const std::string& cause) {
  const Measurement& measured = row.measurement;
  const std::string figures =
      fmt::format("expected {0}{1:.6g} {3}, predicted {2:.6g} {3}: an error of {4}, where {5:g}% is allowed",
                  measured.limit_sign(), measured.value, row.predicted, measured.unit.name,
                  change_text(row.error), row.tolerance * 100);
  const std::string message = cause.empty() ? figures : fmt::format("{}: {}", cause, figures);
  pugi::xml_node failure = test.append_child("failure");
  add_attribute(failure, "type", measured.limit ? "budget" : "tolerance");
  add_attribute(failure, "message", message);
  failure.text() = junit_text(message).c_str();
}

}  // namespace

std::string check_junit(const CheckResult& result) {
  const ErrorSummary all = summarize_errors(result.rows);
  pugi::xml_document document;
  const pugi::xml_node declaration = document.append_child(pugi::node_declaration);
  add_attribute(declaration, "version", "1.0");
  add_attribute(declaration, "encoding", "UTF-8");
  pugi::xml_node suite =
      add_suite(add_suite(document, "testsuites", "hcasim check", all), "testsuite", result.table, all);

  const std::vector<FailureGroup> groups = failure_groups(result);
  if (!result.causes.empty()) {
    pugi::xml_node properties = suite.append_child("properties");
    for (std::size_t i = 0; i < groups.size(); ++i) {
      const pugi::xml_node property = properties.append_child("property");
      add_attribute(property, "name", fmt::format("cause {}", i + 1));
      add_attribute(property, "value", groups[i].heading);
    }
  }
  for (const FailureGroup& group : groups) {
    for (const CheckedRow* row : group.rows)
      add_failure(add_test_case(suite, row->measurement), *row, group.cause);
  }
  for (const CheckedRow& row : result.rows) {
    if (row.pass) add_test_case(suite, row.measurement);
  }
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace hcasim

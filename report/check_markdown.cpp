#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/text_file.hpp"
#include "report/check_output.hpp"
#include "report/check_wording.hpp"
#include "report/text_table.hpp"

namespace hcasim {
namespace {

// GitHub takes a comment of 65,536 characters at most.
constexpr std::size_t markdown_causes = 15;
constexpr std::size_t markdown_rows_of_cause = 20;

/// A user's text must not become markup, a link or a mention.
std::string markdown_text(const std::string& text) {
  constexpr std::string_view marks = "\\`*_[]<>|&~$#!:@";
  const auto is_word_character = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; };
  const std::string plain = decode_text(text);
  std::string escaped;
  for (std::size_t i = 0; i < plain.size(); ++i) {
    const char c = plain[i];
    // Within a word, as in WRITE_MTT, an underscore is no mark.
    const bool joins_word =
        c == '_' && i > 0 && is_word_character(plain[i - 1]) && is_word_character(plain[i + 1]);
    if (!joins_word && marks.find(c) != std::string_view::npos) escaped += '\\';
    escaped += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    if (c == '@') escaped += "&#8203;";  // A backslash alone does not stop a mention.
  }
  return escaped;
}

std::string markdown_rows(std::span<const CheckedRow* const> rows) {
  std::string text = "| Line | Row | Expected | Predicted | Unit | Error |\n|--:|---|--:|--:|---|--:|\n";
  for (const CheckedRow* row : rows.first(std::min(rows.size(), markdown_rows_of_cause))) {
    const Measurement& measured = row->measurement;
    text += fmt::format("| {} | {} | {} | {:.5g} | {} | {} |\n", measured.where.line,
                        markdown_text(measured.label()), markdown_text(expected_text(measured)),
                        row->predicted, measured.unit.name, change_text(row->error));
  }
  if (rows.size() > markdown_rows_of_cause)
    text += fmt::format("\nAnd {} more.\n", rows.size() - markdown_rows_of_cause);
  return text;
}

}  // namespace

std::string check_markdown(const CheckResult& result) {
  std::string text =
      fmt::format("## Latencies of {}\n\n{}\n", markdown_text(result.table), check_verdict(result));
  const std::vector<FailureGroup> groups = failure_groups(result);
  for (const FailureGroup& group : std::span(groups).first(std::min(groups.size(), markdown_causes)))
    text += fmt::format("\n### {}\n\n{}", markdown_text(group.heading), markdown_rows(group.rows));
  if (groups.size() > markdown_causes)
    text += fmt::format("\nAnd {} more causes.\n", groups.size() - markdown_causes);
  return text;
}

}  // namespace hcasim

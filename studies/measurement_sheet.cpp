#include "studies/measurement_sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "base/marked_number.hpp"
#include "base/text.hpp"

namespace hcasim {
namespace {

std::uint64_t line_ends_in(std::string_view text) {
  std::uint64_t count = 0;
  for (std::size_t i = 0; i < text.size(); ++i)
    count += text[i] == '\r' || (text[i] == '\n' && (i == 0 || text[i - 1] != '\r')) ? 1 : 0;
  return count;
}

std::string tidy_cell(std::string cell) {
  for (const std::string_view blank : {"\u00A0", "\u202F", "\u2009", "\r\n", "\r", "\n"})
    boost::replace_all(cell, blank, " ");
  for (const std::string_view unseen : {"\u200B", "\uFEFF"}) boost::replace_all(cell, unseen, "");
  std::string_view text = trim(cell);
  // Two ways to tell a spreadsheet that a cell is text.
  if (text.starts_with('\'')) text.remove_prefix(1);
  if (text.size() >= 3 && text.starts_with("=\"") && text.ends_with('"'))
    text = text.substr(2, text.size() - 3);
  return std::string(text);
}

}  // namespace

SheetReader::SheetReader(std::string_view text, char separator) : rest_(text), separator_(separator) {
  constexpr std::string_view byte_order_mark = "\uFEFF";
  if (rest_.starts_with(byte_order_mark)) rest_.remove_prefix(byte_order_mark.size());
}

std::optional<SheetRow> SheetReader::next() {
  while (!rest_.empty()) {
    const std::string_view before = rest_;
    const CsvRecord& record = take_record();
    SheetRow row{.line = line_, .unclosed = record.unclosed};
    line_ += line_ends_in(before.substr(0, before.size() - rest_.size()));
    for (const CsvCell& cell : record.cells) {
      row.cells.push_back(tidy_cell(cell.text));
      row.sources.push_back(cell.source);
    }
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (!row.cells.empty()) return row;
  }
  return std::nullopt;
}

const CsvRecord& SheetReader::take_record() {
  const bool may_be_remark = rest_.starts_with('#') && !rest_.substr(1).starts_with(separator_);
  if (!may_be_remark) return splitter_.take_record(rest_, separator_);
  std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
  rest_.remove_prefix(line.size());
  if (rest_.starts_with('\r')) rest_.remove_prefix(1);
  if (rest_.starts_with('\n')) rest_.remove_prefix(1);
  return splitter_.take_record(line, separator_);
}

void SheetNumbers::learn(std::string_view cell) {
  const MarkedNumber number(cell);
  has_point_ |= number.digits.find('.') != std::string::npos;
  has_comma_ |= number.digits.find(',') != std::string::npos;
  has_decimal_point_ |= number.decimal_mark == '.';
  has_decimal_comma_ |= number.decimal_mark == ',';
}

std::string SheetNumbers::plain(std::string_view cell, const Location& where) const {
  const MarkedNumber number(cell);
  const std::optional<std::string> by_point = number.read_with('.');
  const std::optional<std::string> by_comma = number.read_with(',');
  if (!by_point || !by_comma || by_point == by_comma)
    return by_point.value_or(by_comma.value_or(std::string(cell)));
  if (has_decimal_point_ != has_decimal_comma_) return has_decimal_point_ ? *by_point : *by_comma;
  // With no other number to go by, a point is decimal, and so is a comma where semicolons part the cells.
  if (!has_decimal_point_ && number.digits.find('.') != std::string::npos) return *by_point;
  if (!has_decimal_point_ && separator_ == ';') return *by_comma;
  throw InputError(where,
                   fmt::format("{} could be {} or {}; write the one that is meant, and no thousands marks",
                               quote(cell), quote(*by_point), quote(*by_comma)));
}

std::string SheetNumbers::whole(std::string_view cell, const Location& where) const {
  const MarkedNumber number(cell);
  if (number.open_mark && !number.digits.ends_with("000"))
    return number.read_with(other_mark(*number.open_mark)).value();
  return plain(cell, where);
}

char SheetNumbers::decimal_mark() const {
  if (has_decimal_point_ != has_decimal_comma_) return has_decimal_point_ ? '.' : ',';
  return separator_ == ';' && !has_point_ ? ',' : '.';
}

std::string SheetNumbers::written(std::string number) const {
  const char mark = decimal_mark();
  if (mark == '.' && !has_comma_) return number;
  // The number that it replaces may be the one that told which mark is decimal, so it must tell that too.
  if (number.find_first_of(".e") == std::string::npos) number += ".0";
  if (MarkedNumber(number).open_mark) number += '0';
  std::replace(number.begin(), number.end(), '.', mark);
  return number;
}

}  // namespace hcasim

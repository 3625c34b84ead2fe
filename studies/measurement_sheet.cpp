#include "studies/measurement_sheet.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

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

/// A cell's digits and marks, without the blanks and apostrophes that group thousands; and what follows them.
struct WrittenNumber {
  std::string digits;
  std::string_view rest;

  explicit WrittenNumber(std::string_view cell) {
    if (cell.starts_with('+')) cell.remove_prefix(1);
    const auto digits_at = [&](std::size_t at) {
      return std::min(cell.find_first_not_of("0123456789", at), cell.size()) - at;
    };
    std::size_t at = 0;
    for (; at < cell.size(); ++at) {
      if ((cell[at] == ' ' || cell[at] == '\'') && at > 0 && digits_at(at + 1) == 3) continue;
      if ((cell[at] < '0' || cell[at] > '9') && cell[at] != '.' && cell[at] != ',') break;
      digits += cell[at];
    }
    rest = cell.substr(at);
  }

  /// Whether `mark` stands where it would if it grouped the thousands of `whole`.
  static bool groups(std::string_view whole, char mark) {
    const std::vector<std::string> parts = split(whole, mark);
    return parts.size() > 1 && !parts[0].empty() && parts[0].size() <= 3 && parts[0][0] != '0' &&
           std::all_of(parts.begin() + 1, parts.end(),
                       [](const std::string& part) { return part.size() == 3; });
  }

  /// In the plain form, if it can be read with that decimal mark.
  std::optional<std::string> read_with(char decimal) const {
    const char grouping = decimal == '.' ? ',' : '.';
    const std::size_t mark = digits.find(decimal);
    std::string whole = digits.substr(0, mark);
    const std::string fraction = mark == std::string::npos ? "" : digits.substr(mark + 1);
    if (fraction.find_first_of(".,") != std::string::npos) return std::nullopt;
    if (whole.find(grouping) != std::string::npos &&
        (!groups(whole, grouping) || rest.starts_with('E') || rest.starts_with('e')))
      return std::nullopt;
    std::erase(whole, grouping);
    return whole + (mark == std::string::npos ? "" : "." + fraction) + std::string(rest);
  }
};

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
  const WrittenNumber number(cell);
  const bool by_point = number.read_with('.').has_value();
  const bool by_comma = number.read_with(',').has_value();
  has_point_ |= number.digits.find('.') != std::string::npos;
  has_comma_ |= number.digits.find(',') != std::string::npos;
  has_decimal_point_ |= by_point && !by_comma;
  has_decimal_comma_ |= by_comma && !by_point;
}

std::string SheetNumbers::plain(std::string_view cell, const Location& where) const {
  const WrittenNumber number(cell);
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
  const WrittenNumber number(cell);
  for (const char grouping : {',', '.'}) {
    if (!WrittenNumber::groups(number.digits, grouping) || number.digits.ends_with("000")) continue;
    if (std::optional<std::string> grouped = number.read_with(grouping == ',' ? '.' : ',')) return *grouped;
  }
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
  if (WrittenNumber::groups(number, '.')) number += '0';
  std::replace(number.begin(), number.end(), '.', mark);
  return number;
}

}  // namespace hcasim

#include "studies/measurement_sheet.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace hcasim {
namespace {

void replace_each(std::string& text, std::string_view from, std::string_view to) {
  std::string changed;
  std::size_t done = 0;
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, done)) {
    changed.append(text, done, at - done).append(to);
    done = at + from.size();
  }
  if (done != 0) text = changed + text.substr(done);
}

std::string tidy_cell(std::string cell) {
  for (const std::string_view blank : {"\u00A0", "\u202F", "\u2009", "\n"}) replace_each(cell, blank, " ");
  for (const std::string_view unseen : {"\u200B", "\uFEFF"}) replace_each(cell, unseen, "");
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

std::optional<SheetRow> SheetReader::next() {
  while (!rest_.empty()) {
    SheetRow row{line_};
    if (rest_.starts_with('#') && !rest_.substr(1).starts_with(separator_)) {
      rest_.remove_prefix(std::min(rest_.find('\n'), rest_.size()));
    } else {
      row.cells.push_back(next_cell(row));
    }
    while (rest_.starts_with(separator_)) {
      rest_.remove_prefix(1);
      row.cells.push_back(next_cell(row));
    }
    if (!rest_.empty()) rest_.remove_prefix(1);
    ++line_;
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    if (!row.cells.empty()) return row;
  }
  return std::nullopt;
}

std::string SheetReader::next_cell(SheetRow& row) {
  std::string cell;
  while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  if (rest_.starts_with('"')) take_quoted(cell, row);
  const std::size_t end = std::min(rest_.find_first_of(std::string{separator_, '\n'}), rest_.size());
  cell += rest_.substr(0, end);
  rest_.remove_prefix(end);
  return tidy_cell(std::move(cell));
}

void SheetReader::take_quoted(std::string& cell, SheetRow& row) {
  for (rest_.remove_prefix(1); !rest_.empty(); rest_.remove_prefix(1)) {
    if (rest_.front() == '"') {
      rest_.remove_prefix(1);
      if (!rest_.starts_with('"')) return;
    }
    if (rest_.front() == '\n') ++line_;
    cell += rest_.front();
  }
  row.unclosed = true;
}

void SheetNumbers::learn(std::string_view cell) {
  const WrittenNumber number(cell);
  const bool by_point = number.read_with('.').has_value();
  const bool by_comma = number.read_with(',').has_value();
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

}  // namespace hcasim

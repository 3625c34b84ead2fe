#include "base/marked_number.hpp"

#include <algorithm>

namespace hcasim {
namespace {

std::size_t leading_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

/// The length of the blank or apostrophe that starts `text`, if it groups thousands; otherwise 0.
std::size_t thousands_gap(std::string_view text) {
  for (const std::string_view gap : {" ", "'", "\u00A0", "\u202F", "\u2009", "\u2019"}) {
    if (text.starts_with(gap) && leading_digits(text.substr(gap.size())) == 3) return gap.size();
  }
  return 0;
}

/// Whether each `mark` in `whole`, of which there is at least one, stands before a group of thousands.
bool is_grouped_by(std::string_view whole, char mark) {
  const std::size_t first = leading_digits(whole);
  if (first == 0 || first > 3 || first == whole.size() || whole.front() == '0') return false;
  for (whole.remove_prefix(first); !whole.empty(); whole.remove_prefix(4)) {
    if (whole.front() != mark || leading_digits(whole.substr(1)) != 3) return false;
  }
  return true;
}

}  // namespace

MarkedNumber::MarkedNumber(std::string_view cell) : rest(cell.substr(cell.starts_with('+') ? 1 : 0)) {
  bool had_gap = false;
  while (!rest.empty()) {
    const char next = rest.front();
    if ((next >= '0' && next <= '9') || next == '.' || next == ',') {
      digits += next;
      rest.remove_prefix(1);
    } else if (const std::size_t gap = digits.empty() ? 0 : thousands_gap(rest); gap > 0) {
      rest.remove_prefix(gap);
      had_gap = true;
    } else {
      break;
    }
  }
  const std::size_t last = digits.find_last_of(".,");
  if (last == std::string::npos) return;
  const char mark = digits[last];
  if (digits.find_first_of(".,") == last) {
    const bool has_exponent = rest.starts_with('e') || rest.starts_with('E');
    if (!had_gap && !has_exponent && is_grouped_by(digits, mark)) {
      open_mark = mark;
    } else {
      decimal_mark = mark;
    }
  } else if (is_grouped_by(digits, mark)) {
    decimal_mark = other_mark(mark);
    has_thousands_marks = true;
  } else if (is_grouped_by(std::string_view(digits).substr(0, last), other_mark(mark))) {
    decimal_mark = mark;
    has_thousands_marks = true;
  } else {
    digits.clear();
  }
}

std::optional<std::string> MarkedNumber::read_with(char decimal) const {
  if (digits.empty() || decimal_mark.value_or(decimal) != decimal) return std::nullopt;
  std::string plain = digits;
  std::erase(plain, other_mark(decimal));
  std::replace(plain.begin(), plain.end(), ',', '.');
  plain += rest;
  return plain;
}

}  // namespace hcasim

#include "traces/formats/common/row.hpp"

#include <limits>

#include "base/marked_number.hpp"
#include "base/text.hpp"

namespace hcasim::traces {

char guess_separator(std::string_view line) {
  std::string outside_quotes;
  if (line.find('"') != std::string_view::npos) {
    for (; !line.empty(); take_until(line, '"')) outside_quotes += take_until(line, '"');
    line = outside_quotes;
  }
  // Commas come last because they are also decimal marks; one stray mark does not outweigh several others.
  for (const bool must_repeat : {true, false}) {
    for (const char separator : {';', '\t', '|', ','}) {
      const std::size_t first = line.find(separator);
      if (first == std::string_view::npos || (must_repeat && first == line.rfind(separator))) continue;
      return separator == '\t' && line.find(",\t") != std::string_view::npos ? ',' : separator;
    }
  }
  return ' ';
}

std::string plain_name(std::string_view name) {
  std::string plain;
  for (const char c : name) {
    if (is_alphanumeric(c) || static_cast<unsigned char>(c) >= 0x80) plain += lowered(c);
  }
  return plain;
}

void Row::split(std::string_view line, char separator) {
  separator_ = separator;
  merged_.clear();
  if (separator != ' ') return splitter_.split_line(line, separator, cells_);
  cells_.clear();
  for (std::string_view word = take_word(line); !word.empty(); word = take_word(line)) cells_.push_back(word);
}

void Row::merge(std::size_t first, std::size_t count) {
  if (count == 1) return;
  const auto start = cells_.begin() + static_cast<std::ptrdiff_t>(first);
  const auto end = start + static_cast<std::ptrdiff_t>(count);
  const std::vector<std::string> pieces(start, end);
  merged_.push_front(join(pieces, {&separator_, 1}));
  cells_.insert(cells_.erase(start, end), merged_.front());
}

std::size_t Row::filled_size() const {
  std::size_t count = cells_.size();
  while (count > 0 && cells_[count - 1].empty()) --count;
  return count;
}

bool Row::has_number(std::size_t index) const {
  if (is_number((*this)[index])) return true;
  const MarkedNumber number((*this)[index]);
  return is_number(number.read_with(number.decimal_mark.value_or('.')).value_or(""));
}

std::optional<std::uint64_t> Row::reformatted_whole(std::string_view cell) const {
  const MarkedNumber number(cell);
  char decimal = number.decimal_mark.value_or('.');
  if (number.open_mark == '.' && separator_ == ';') decimal = ',';
  const std::string plain = number.read_with(decimal).value_or("");
  if (!begins(number.rest, "e")) return to_integer(plain);

  // Spreadsheets round a number of 12 digits or more to 1.28166E+17, and that has lost its value.
  constexpr Stamp least_rounded = 100'000'000'000;
  constexpr std::int64_t parts = 1'000'000;  // Of one, to notice a fraction.
  const std::optional<Stamp> scaled = to_scaled(plain, parts);
  if (!scaled || *scaled % parts != 0 || *scaled / parts > std::numeric_limits<std::uint64_t>::max())
    return std::nullopt;
  const auto value = static_cast<std::uint64_t>(*scaled / parts);
  const bool has_every_digit = number.digits.size() > std::to_string(value).size();
  return value < least_rounded || has_every_digit ? std::optional(value) : std::nullopt;
}

std::optional<Direction> to_direction(std::string_view word) {
  if (is(word, "r") || is(word, "read")) return Direction::read;
  if (is(word, "w") || is(word, "write")) return Direction::write;
  return std::nullopt;
}

Direction direction_field(std::string_view word) {
  const std::optional<Direction> direction = to_direction(word);
  if (!direction) bad_field(word, "Read, Write, R or W");
  return *direction;
}

}  // namespace hcasim::traces

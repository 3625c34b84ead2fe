#include "traces/formats/common/row.hpp"

#include <fmt/core.h>

namespace hcasim::traces {
namespace {

/// Where the quoted cell at the start of `text` ends, or npos. Within it, a quote is doubled.
std::size_t closing_quote(std::string_view text) {
  std::size_t end = text.find('"', 1);
  while (end != std::string_view::npos && text.substr(end).starts_with("\"\"")) end = text.find('"', end + 2);
  return end;
}

}  // namespace

char guess_separator(std::string_view line) {
  std::string unquoted;
  bool quoted = false;
  for (const char c : line) {
    if (c == '"') quoted = !quoted;
    if (!quoted) unquoted += c;
  }
  // Commas come last because they are also decimal marks; one stray mark does not outweigh several others.
  for (const std::ptrdiff_t least : {2, 1}) {
    for (const char separator : {';', '\t', '|', ','}) {
      if (std::count(unquoted.begin(), unquoted.end(), separator) < least) continue;
      return separator == '\t' && unquoted.find(",\t") != std::string::npos ? ',' : separator;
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
  cells_.clear();
  if (separator == ' ') {
    for (std::string_view word = take_word(line); !word.empty(); word = take_word(line))
      cells_.push_back(word);
    return;
  }
  for (bool more = true; more;) {
    while (line.starts_with(' ')) line.remove_prefix(1);
    const std::size_t quote = line.starts_with('"') ? closing_quote(line) : 0;
    std::size_t end = quote == std::string_view::npos ? 0 : quote;
    while (end < line.size() && line[end] != separator) ++end;
    std::string_view cell = stripped(line.substr(0, end));
    if (quote > 0 && quote == cell.size() - 1 && !cell.empty()) cell = stripped(cell.substr(1, quote - 1));
    cells_.push_back(cell);
    more = end < line.size();
    if (more) line.remove_prefix(end + 1);
  }
}

std::size_t Row::filled_size() const {
  std::size_t count = cells_.size();
  while (count > 0 && cells_[count - 1].empty()) --count;
  return count;
}

std::string_view Row::fraction(std::size_t index) const {
  const std::string_view cell = (*this)[index];
  if (separator_ == ',' || cell.find(',') == std::string_view::npos) return cell;
  fraction_ = cell;
  fraction_[cell.find(',')] = '.';
  return fraction_;
}

RowParser::RowParser(Sink& sink, std::string_view header, bool open_ended)
    : LineParser(sink), header_(header), columns_(Row(header).size()), open_ended_(open_ended) {}

void RowParser::parse(std::string_view line) {
  if (lowered(line.front()) == lowered(header_.front()) || line.front() == '"') {
    if (plain_name(line) == plain_name(header_)) return;
  }
  row_.split(line, separator_ ? *separator_ : guess_separator(line));
  // Columns are often lined up with both blanks and tabs.
  if (row_.filled_size() != columns_ && row_.separator() == '\t') row_.split(line, ' ');
  const std::size_t cells = row_.filled_size();
  if (cells < columns_ || (cells > columns_ && !open_ended_)) {
    bad_field(line, fmt::format("{} fields: {}", columns_, header_));
  }
  parse_row(row_);
  separator_ = row_.separator();
}

bool RowParser::resembles_record(std::string_view line) const {
  // The first column is a number in all of these formats.
  return LineParser::resembles_record(line) ||
         (row_.size() > 1 && row_.separator() != ' ' && is_number(row_[0]));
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

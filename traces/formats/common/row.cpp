#include "traces/formats/common/row.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace hcasim::traces {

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
  merged_.clear();
  if (separator == ' ') {
    for (std::string_view word = take_word(line); !word.empty(); word = take_word(line))
      cells_.push_back(word);
    return;
  }
  // The splitter takes several times as long, so it gets only the lines with a quote inside a quoted cell.
  for (std::size_t end = 0; end <= line.size(); ++end) {
    while (end < line.size() && line[end] == ' ') ++end;
    const std::size_t start = end;
    const std::size_t closing =
        line.substr(start).starts_with('"') ? line.find('"', start + 1) : std::string_view::npos;
    if (closing == std::string_view::npos) {
      while (end < line.size() && line[end] != separator) ++end;
      cells_.push_back(stripped({line.data() + start, end - start}));
    } else if (end = closing + 1; end == line.size() || line[end] == separator) {
      cells_.push_back(stripped({line.data() + start + 1, closing - start - 1}));
    } else {
      return split_with_escapes(line);
    }
  }
}

void Row::split_with_escapes(std::string_view line) {
  if (!splitter_) splitter_ = std::make_unique<CsvSplitter>();
  cells_.clear();
  for (const CsvCell& cell : splitter_->take_record(line, separator_).cells)
    cells_.push_back(stripped(cell.text));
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

#include "traces/formats/common/row_parser.hpp"

#include <fmt/core.h>

namespace hcasim::traces {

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

}  // namespace hcasim::traces

#include "traces/input/line_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <utility>

#include "base/csv.hpp"
#include "base/error.hpp"
#include "base/quantity.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {
namespace {

constexpr std::string_view no_break_space = "\u00A0";

bool has_odd_quotes(std::string_view line) {
  std::uint8_t quotes = 0;  // A count of one byte lets the compiler take 16 characters at a time.
  for (const char c : line) quotes += c == '"' ? 1 : 0;
  return quotes % 2 != 0;
}

}  // namespace

LineReader::LineReader(const TraceFile& file) : name_(file.name), bytes_(file) {
  const std::string_view head = read_block();
  // A longer sample would slow a trace of many small files. No character is cut at a line end.
  decoder_ = TextDecoder(encoding_of(head.substr(0, head.find_first_of("\r\n", kib))));
  decoder_.append(head, text_);
  if (std::count(text_.begin(), text_.end(), '\n') <= 1 && std::count(text_.begin(), text_.end(), '\r') > 1) {
    line_end_ = '\r';
  }
}

bool LineReader::next(std::string_view& line) {
  std::size_t end = std::string_view(text_).find(line_end_, start_);
  while (end == std::string_view::npos) {
    const std::size_t searched = text_.size() - start_;
    if (searched > max_trace_line || !refill()) break;
    end = text_.find(line_end_, searched);
  }
  if (start_ == text_.size()) return false;
  number_ += 1 + std::exchange(further_lines_of_row_, 0);
  unterminated_ = end == std::string_view::npos;
  line = std::string_view(text_).substr(start_, end - start_);
  if (line.size() > max_trace_line) {
    throw InputError({name_, number_},
                     fmt::format("the line is longer than the limit of {}", human_size(max_trace_line)));
  }
  start_ = unterminated_ ? text_.size() : end + 1;
  // Files joined with cat have a BOM on any line.
  if (line.starts_with('\xEF') && line.starts_with("\xEF\xBB\xBF")) line.remove_prefix(3);
  if (line.find(no_break_space.front()) != std::string_view::npos) restore_blanks(line);
  return true;
}

/// Web pages and mail put no-break spaces for all the blanks of a line, or for those that pad its columns. A
/// single one among plain blanks belongs to a name or a number.
void LineReader::restore_blanks(std::string_view& line) {
  const auto has = [&](std::string_view part) { return line.find(part) != std::string_view::npos; };
  if (has(" ") && !has(" \u00A0") && !has("\u00A0 ") && !has("\u00A0\u00A0")) return;
  const std::string plain = boost::replace_all_copy(std::string(line), no_break_space, " ");
  // It keeps its end, from which `complete_row` reads on.
  char* const start = text_.data() + (line.data() - text_.data()) + (line.size() - plain.size());
  line = {start, plain.copy(start, plain.size())};
}

void LineReader::complete_row(std::string_view& line, char separator) {
  const bool has_quote = line.find('"') != std::string_view::npos;
  if (!has_quote || unterminated_ || !has_odd_quotes(line)) return;
  constexpr std::size_t longest_row = 64 * kib;
  const auto line_start = static_cast<std::size_t>(line.data() - text_.data());
  const std::size_t line_size = start_ - line_start;
  start_ = line_start;
  while (text_.size() - start_ < longest_row && refill()) {
  }
  const std::string_view ahead = std::string_view(text_).substr(start_, longest_row);
  std::string_view rest = ahead;
  CsvSplitter splitter;
  const CsvRecord& record = splitter.take_record(rest, separator);
  const bool is_whole = !record.unclosed && !record.has_stray_quote && record.source.size() < longest_row;
  const std::size_t size = is_whole ? std::max(record.source.size(), line_size) : line_size;
  line = std::string_view(text_).substr(start_, size);
  start_ += size;
  if (line.ends_with(line_end_)) line.remove_suffix(1);
  further_lines_of_row_ = static_cast<std::uint64_t>(std::count(line.begin(), line.end(), line_end_));
}

bool LineReader::refill() {
  text_.erase(0, start_);
  start_ = 0;
  const std::string_view block = read_block();
  decoder_.append(block, text_);
  return !block.empty();
}

}  // namespace hcasim::traces

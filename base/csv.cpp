#include "base/csv.hpp"

#include <csv.h>

#include <memory>

namespace hcasim {
namespace {

bool is_padding(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// As `trim`, which is too slow for every cell of a trace.
[[gnu::always_inline]] inline std::string_view unpadded(std::string_view cell) {
  while (!cell.empty() && is_padding(cell.front())) cell.remove_prefix(1);
  while (!cell.empty() && is_padding(cell.back())) cell.remove_suffix(1);
  return cell;
}

/// What libcsv has told of the cell that it is being fed.
struct Progress {
  std::string text;
  bool ended = false;
};

void end_cell(void* bytes, std::size_t size, void* progress) {
  *static_cast<Progress*>(progress) = {std::string(static_cast<char*>(bytes), size), true};
}

/// An empty line has no cell, and only this is called.
void end_row(int /*line_end*/, void* progress) { static_cast<Progress*>(progress)->ended = true; }

}  // namespace

const CsvRecord& CsvSplitter::take_record(std::string_view& text, char separator) {
  const std::string_view whole = text;
  csv_parser parser{};
  csv_init(&parser, CSV_STRICT | CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> freed_at_end(&parser, csv_free);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));
  record_.cells.clear();
  record_.unclosed = false;
  record_.has_stray_quote = false;
  record_.cells.push_back(take_cell(parser, text, separator));
  while (text.starts_with(separator)) {
    text.remove_prefix(1);
    record_.cells.push_back(take_cell(parser, text, separator));
  }
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  record_.source = whole.substr(0, whole.size() - text.size());
  return record_;
}

void CsvSplitter::split_line(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  // libcsv copies byte by byte, which would add half to the work of reading a trace. So it gets only the
  // lines with a quote inside a quoted cell.
  cells.clear();
  for (std::size_t end = 0; end <= line.size(); ++end) {
    while (end < line.size() && line[end] == ' ') ++end;
    const std::size_t start = end;
    const bool is_quoted = start < line.size() && line[start] == '"';
    const std::size_t closing = is_quoted ? line.find('"', start + 1) : std::string_view::npos;
    if (closing == std::string_view::npos) {
      while (end < line.size() && line[end] != separator) ++end;
      cells.push_back(unpadded({line.data() + start, end - start}));
    } else if (end = closing + 1; end == line.size() || line[end] == separator) {
      cells.push_back(unpadded({line.data() + start + 1, closing - start - 1}));
    } else {
      cells.clear();
      for (const CsvCell& cell : take_record(line, separator).cells) cells.push_back(unpadded(cell.text));
      return;
    }
  }
}

CsvCell CsvSplitter::take_cell(csv_parser& parser, std::string_view& text, char separator) {
  // libcsv does not say where a cell ended, so it is fed up to each place where one could.
  const auto could_end_cell = [&](char c) { return c == separator || c == '\n' || c == '\r'; };
  Progress progress;
  std::size_t end = 0;
  bool stray_quote = false;
  for (std::size_t start = 0; !progress.ended && !stray_quote && !record_.unclosed; start = end + 1) {
    end = start;
    while (end < text.size() && !could_end_cell(text[end])) ++end;
    const auto feed = [&](std::string_view bytes) {
      return csv_parse(&parser, bytes.data(), bytes.size(), end_cell, end_row, &progress) == bytes.size();
    };
    stray_quote = !feed(text.substr(start, end - start));
    if (!stray_quote) feed(end < text.size() ? text.substr(end, 1) : "\n");
    record_.unclosed = end == text.size() && !progress.ended && !stray_quote;
  }
  record_.has_stray_quote |= stray_quote;
  csv_fini(&parser, nullptr, nullptr, nullptr);
  const std::string_view source = text.substr(0, end);
  text.remove_prefix(end);
  return {progress.ended ? std::move(progress.text) : std::string(unpadded(source)), source};
}

}  // namespace hcasim

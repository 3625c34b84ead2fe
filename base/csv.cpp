#include "base/csv.hpp"

#include <csv.h>

#include "base/text.hpp"

namespace hcasim {
namespace {

void free_csv_parser(csv_parser* parser) {
  csv_free(parser);
  delete parser;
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

CsvSplitter::CsvSplitter() : parser_(new csv_parser, free_csv_parser) {
  csv_init(parser_.get(), CSV_STRICT | CSV_REPALL_NL);
}

const CsvRecord& CsvSplitter::take_record(std::string_view& text, char separator) {
  const std::string_view whole = text;
  csv_set_delim(parser_.get(), static_cast<unsigned char>(separator));
  record_.cells.clear();
  record_.unclosed = false;
  record_.cells.push_back(take_cell(text, separator));
  while (text.starts_with(separator)) {
    text.remove_prefix(1);
    record_.cells.push_back(take_cell(text, separator));
  }
  if (text.starts_with('\r')) text.remove_prefix(1);
  if (text.starts_with('\n')) text.remove_prefix(1);
  record_.source = whole.substr(0, whole.size() - text.size());
  return record_;
}

CsvCell CsvSplitter::take_cell(std::string_view& text, char separator) {
  // libcsv does not say where a cell ended, so it is fed up to each place where one could.
  const auto could_end_cell = [&](char c) { return c == separator || c == '\n' || c == '\r'; };
  Progress progress;
  std::size_t end = 0;
  bool stray_quote = false;
  for (std::size_t start = 0; !progress.ended && !stray_quote && !record_.unclosed; start = end + 1) {
    end = start;
    while (end < text.size() && !could_end_cell(text[end])) ++end;
    const auto feed = [&](std::string_view bytes) {
      return csv_parse(parser_.get(), bytes.data(), bytes.size(), end_cell, end_row, &progress) ==
             bytes.size();
    };
    stray_quote = !feed(text.substr(start, end - start));
    if (!stray_quote) feed(end < text.size() ? text.substr(end, 1) : "\n");
    record_.unclosed = end == text.size() && !progress.ended && !stray_quote;
  }
  csv_fini(parser_.get(), nullptr, nullptr, nullptr);
  const std::string_view source = text.substr(0, end);
  text.remove_prefix(end);
  return {progress.ended ? std::move(progress.text) : std::string(trim(source)), source};
}

}  // namespace hcasim

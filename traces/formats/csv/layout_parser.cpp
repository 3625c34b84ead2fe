#include <fmt/core.h>

#include <filesystem>

#include "traces/formats/csv/layouts.hpp"
#include "traces/formats/csv/shape.hpp"
#include "traces/formats/csv/table_rows.hpp"
#include "traces/formats/formats.hpp"
#include "traces/input/line_reader.hpp"
#include "traces/limits.hpp"

namespace hcasim::traces {
namespace {

/// A spreadsheet may have saved the table with another separator.
bool split_in_layout(Row& row, std::string_view line, const TableLayout& layout) {
  row.split(line, layout.separator);
  if (fit_to_shape(row, layout.shape)) return true;
  row.split(line, guess_separator(line));
  return row.separator() != layout.separator && fit_to_shape(row, layout.shape);
}

bool is_header_of(const TableLayout& layout, std::string_view line) {
  return !layout.in_header.empty() && contains(plain_name(line), layout.in_header);
}

/// 0 if there is none.
std::uint64_t header_line_of(const TraceFile& file, const TableLayout& layout) {
  const std::optional<CsvHeader> header = layout.in_header.empty() ? std::nullopt : find_csv_header(file, "");
  return header && is_header_of(layout, header->text) ? header->line : 0;
}

bool has_layer(const TraceFile& file, std::string_view layer) {
  LineReader lines(file);
  for (std::string_view line; lines.next(line);) {
    if (begins(line.substr(std::min(line.find_first_not_of(" \t\""), line.size())), layer)) return true;
  }
  return false;
}

/// The word among `kinds` that a file's name has; empty if it has none.
std::string_view kind_of_file(const TraceFile& file, std::string_view kinds) {
  const std::string name = std::filesystem::path(file.name).filename();
  std::string_view kind = take_word(kinds);
  while (!kind.empty() && !contains(name, kind)) kind = take_word(kinds);
  return kind;
}

class LayoutParser final : public LineParser {
 public:
  LayoutParser(Sink& sink, const TableLayout& layout)
      : LineParser(sink),
        layout_(layout),
        header_line_(header_line_of(sink.file(), layout)),
        rows_(sink, map_csv_columns(sink.recording().input, layout.names, layout.mapping), header_line_,
              TableRows::Processes::only_named),
        has_counted_layer_(!layout.counted_layer.empty() && has_layer(sink.file(), layout.counted_layer)) {
    if (!layout.is_in_time_order) sink.widen_window(widest_reorder_window);
    const TraceFile& first = sink.recording().files.front();
    if (kind_of_file(sink.file(), layout.kinds_of_file) != kind_of_file(first, layout.kinds_of_file)) {
      throw InputError(
          {sink.file().name},
          fmt::format(
              "this file and {} are logs of different kinds, which hold the same I/Os; give logs of one kind",
              first.name));
    }
  }

  void parse(std::string_view line) override {
    const bool could_be_header = !is_digit(line.front()) && !is_digit(line.back());
    if (could_be_header && is_header_of(layout_, line)) return;
    if (!split_in_layout(row_, line, layout_) || (layout_.needs_header && sink().line() < header_line_))
      return take_other_line(line);
    if (has_counted_layer_ && !is(row_[0], layout_.counted_layer))
      return sink().skip("I/Os of a higher layer, which are counted at the lowest");
    rows_.take(row_);
  }

  std::optional<char> cell_separator() const override {
    return layout_.separator == ' ' ? std::nullopt : std::optional(layout_.separator);
  }

  void finish() override { rows_.finish(); }

 private:
  void take_other_line(std::string_view line) {
    if (sink().line() == header_line_) return;
    // BCC's tools start by saying what they trace, and are ended by Ctrl-C.
    if (begins(line, "tracing ") && contains(line, "slower than")) {
      sink().warn("only slow operations were recorded; with a threshold of 0, the tool records all");
    } else if (!begins(line, "tracing ") && !is(line, "^c")) {
      if (sink().line() > header_line_) bad_field(line, fmt::format("the columns {}", layout_.names));
      sink().skip("title lines");
    }
  }

  const TableLayout& layout_;
  std::uint64_t header_line_;
  TableRows rows_;
  bool has_counted_layer_;
  Row row_;
};

Format format_of_layout(const TableLayout& layout) {
  const auto resembles_line = [&layout](std::string_view line) {
    Row row;
    // Numbers between blanks could be anything.
    return !layout.needs_header && split_in_layout(row, line, layout) &&
           (row.separator() != ' ' || layout.separator == ' ');
  };
  return {.about = layout.about,
          .takes_time_unit = true,
          .takes_sector_size = true,
          .claims_header = [&layout](std::string_view header) { return is_header_of(layout, header); },
          .resembles_line = resembles_line,
          .make_parser = [&layout](Sink& sink) { return std::make_unique<LayoutParser>(sink, layout); }};
}

}  // namespace

std::vector<Format> layout_formats() {
  std::vector<Format> formats;
  for (const TableLayout& layout : table_layouts()) formats.push_back(format_of_layout(layout));
  return formats;
}

}  // namespace hcasim::traces

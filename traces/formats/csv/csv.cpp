#include <fmt/core.h>

#include <utility>

#include "traces/formats/csv/table_rows.hpp"
#include "traces/formats/formats.hpp"

namespace hcasim::traces {
namespace {

class CsvParser final : public LineParser {
 public:
  explicit CsvParser(Sink& sink)
      : LineParser(sink),
        header_(find_csv_header(sink.file(), sink.recording().input.columns)),
        rows_(sink, resolve_csv_columns(sink, header_), header_ ? header_->line : 0,
              TableRows::Processes::own_buffers) {
    if (header_) {
      row_.split(header_->text, header_->separator);
      separator_ = header_->separator;
      cells_ = row_.filled_size();
    }
  }

  void parse(std::string_view line) override {
    if (header_ && sink().line() < header_->line) return sink().skip("title lines");
    if (header_ && (line == stripped(header_->text) || line == stripped(header_->units))) return;
    if (!split_as_header(line)) bad_field(line, fmt::format("{} fields, as in the header", cells_));
    if (!std::exchange(has_seen_a_row_, true)) rows_.look_for_date(row_);
    rows_.take(row_);
    separator_ = row_.separator();
  }

  /// An id such as #1 is free text. A row that was commented out has its # before a time, say, and is none
  /// with it.
  bool parse_if_no_comment(std::string_view line) override {
    if (header_ && sink().line() <= header_->line) return false;
    if (!split_as_header(line) || !row_[0].starts_with('#')) return false;
    if (first_cell_is_free_text() && rows_.is_read_or_write(row_) && takes_row()) {
      sink().warn(
          "rows that start with # are read as data where they are valid with it; delete those that are "
          "comments");
      return true;
    }
    row_.split(line.substr(line.starts_with('#') ? 1 : 0), row_.separator());
    if (rows_.is_read_or_write(row_)) sink().skip("rows that are commented out");
    return false;
  }

  std::optional<char> cell_separator() const override {
    return separator_ == ' ' ? std::nullopt : std::optional(separator_.value_or(','));
  }

  bool resembles_record(std::string_view line) const override {
    if (begins(row_[0], "total") || begins(row_[0], "sum")) return false;
    return LineParser::resembles_record(line) || (rows_.columns().op && rows_.is_read_or_write(row_)) ||
           is_number(cell_in(row_, rows_.columns().time));
  }

  bool always_ends_lines() const override { return false; }
  void finish() override { rows_.finish(); }

 private:
  /// False if the line has other cells than the header.
  bool split_as_header(std::string_view line) {
    row_.split(line, separator_ ? *separator_ : guess_separator(line));
    // Stripping the line has taken empty cells after the last tab.
    const bool too_few = row_.size() < cells_ && row_.separator() != '\t';
    return !too_few && (cells_ == 0 || row_.filled_size() <= cells_);
  }

  bool first_cell_is_free_text() const {
    const CsvColumns& columns = rows_.columns();
    for (const std::optional<CsvColumn>* column :
         {&columns.time, &columns.date, &columns.op, &columns.size, &columns.process, &columns.rank,
          &columns.address, &columns.duration}) {
      if (*column && (*column)->index == 0) return false;
    }
    return true;
  }

  bool takes_row() {
    try {
      rows_.take(row_);
      return true;
    } catch (const BadRecord&) {
      return false;
    }
  }

  std::optional<CsvHeader> header_;
  TableRows rows_;
  Row row_;
  std::optional<char> separator_;
  std::size_t cells_ = 0;
  bool has_seen_a_row_ = false;
};

}  // namespace

Format csv_format() {
  return {.about = {"csv", "Any CSV or TSV table with a header", "nfs"},
          .takes_time_unit = true,
          .takes_sector_size = true,
          .make_parser = new_parser<CsvParser>};
}

}  // namespace hcasim::traces

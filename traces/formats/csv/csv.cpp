#include <fmt/core.h>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "traces/formats/common/block.hpp"
#include "traces/formats/common/row.hpp"
#include "traces/formats/csv/columns.hpp"
#include "traces/formats/csv/dates.hpp"
#include "traces/formats/formats.hpp"

namespace hcasim::traces {
namespace {

class CsvParser final : public LineParser {
 public:
  explicit CsvParser(Sink& sink)
      : LineParser(sink),
        header_(find_csv_header(sink.file(), sink.recording().input.columns)),
        columns_(resolve_csv_columns(sink, header_)) {
    if (header_) {
      row_.split(header_->text, header_->separator);
      separator_ = header_->separator;
      cells_ = row_.filled_size();
    }
    settle_units();
    const std::string op_name = columns_.op ? plain_name(columns_.op->name) : "";
    if (is_one_of(op_name, {"iswrite", "write"})) truth_means_ = Direction::write;
    if (is_one_of(op_name, {"isread", "read"})) truth_means_ = Direction::read;
  }

  void parse(std::string_view line) override {
    if (header_ && sink().line() < header_->line) return sink().skip("title lines");
    if (header_ && line == stripped(header_->text)) return;
    row_.split(line, separator_ ? *separator_ : guess_separator(line));
    // Stripping the line has taken empty cells after the last tab.
    const bool too_few = row_.size() < cells_ && row_.separator() != '\t';
    if (too_few || (cells_ > 0 && row_.filled_size() > cells_))
      bad_field(line, fmt::format("{} fields, as in the header", cells_));

    const std::optional<Direction> direction = columns_.all ? columns_.all : direction_of(cell(columns_.op));
    if (!direction) return sink().skip("rows that are neither reads nor writes");
    Event io{.direction = *direction, .size = size_of(cell(columns_.size))};
    check_decimal_mark(cell(columns_.time), time_mark_);
    const Stamp stamp = columns_.time ? stamp_of(row_.fraction(columns_.time->index)) : 0;
    if (!cell(columns_.address).empty())
      io.address = VirtualAddress{integer_field(cell(columns_.address), "a buffer's address")};
    if (duration_unit_ && columns_.duration && !cell(columns_.duration).empty()) {
      io.duration =
          as_duration(time_with_unit(row_.fraction(columns_.duration->index), duration_unit_, "a duration"));
    }
    const std::string_view device = cell(columns_.device);
    const std::string_view process = cell(columns_.process);
    const std::string_view rank = cell(columns_.rank);
    sink().emit(stamp,
                {.stream = device,
                 .space = rank.empty() ? process : rank,
                 .device = device,
                 .process_id = process,
                 .rank = rank},
                std::move(io));
    separator_ = row_.separator();
  }

  bool resembles_record(std::string_view line) const override {
    if (begins(row_[0], "total") || begins(row_[0], "sum")) return false;
    return LineParser::resembles_record(line) || to_direction(cell(columns_.op)) ||
           is_number(cell(columns_.time));
  }

  bool always_ends_lines() const override { return false; }

 private:
  std::string_view cell(const std::optional<CsvColumn>& column) const {
    return column ? row_[column->index] : "";
  }

  void settle_units() {
    time_unit_ = sink().recording().input.time_unit;
    if (!time_unit_ && columns_.time) time_unit_ = to_time_unit(columns_.time->unit);
    // A duration without a unit is left out: nothing hints at one.
    if (columns_.duration) duration_unit_ = to_time_unit(columns_.duration->unit);
    const std::string unit = columns_.size ? columns_.size->unit : "";
    size_unit_ = to_size_unit(unit).value_or(1);
    if (is_one_of(unit, {"kb", "mb"})) {
      size_unit_ = is(unit, "kb") ? kib : mib;
      sink().warn(fmt::format("the size column's unit {} is taken as {} bytes", quote(unit), size_unit_));
    }
  }

  /// Nothing for an operation that moves no data.
  std::optional<Direction> direction_of(std::string_view op) const {
    const std::string& read = columns_.read_value;
    const std::string& write = columns_.write_value;
    if (!read.empty() && is(op, read)) return Direction::read;
    if (!write.empty() && is(op, write)) return Direction::write;
    if (const std::optional<Direction> direction = to_direction(op)) return direction;
    if (is_one_of(op, {"0", "1", "true", "false"})) return direction_of_truth(op);
    if (is_one_of(op, {"rd", "get", "recv", "receive", "pread", "pread64", "readv"})) return Direction::read;
    if (is_one_of(op, {"wr", "put", "send", "pwrite", "pwrite64", "writev"})) return Direction::write;
    if (is_one_of(op,
                  {"trim", "t", "discard", "unmap", "flush", "sync", "fsync", "datasync", "open", "close"}))
      return std::nullopt;
    // Block-layer flags: an operation, then only modifiers.
    const std::optional<BlockOperation> block = to_block_operation(op);
    const bool flags =
        block && op.find_first_not_of("FASMBfasmb", begins(op, "f") ? 2 : 1) == std::string_view::npos;
    if (!flags)
      bad_field(op, "a direction such as R, W, read or write; --columns read=VALUE,write=VALUE names others");
    if (*block > BlockOperation::write) return std::nullopt;
    return block == BlockOperation::read ? Direction::read : Direction::write;
  }

  Direction direction_of_truth(std::string_view op) const {
    // One of the two values was named, and this is the other.
    if (columns_.read_value.empty() != columns_.write_value.empty()) {
      return columns_.read_value.empty() ? Direction::read : Direction::write;
    }
    if (!truth_means_) {
      throw InputError(
          {sink().file().name, sink().line()},
          fmt::format("the direction {} could mean either; give --columns read=0,write=1 or the reverse",
                      quote(op)));
    }
    return is_one_of(op, {"1", "true"}) == (truth_means_ == Direction::read) ? Direction::read
                                                                             : Direction::write;
  }

  std::uint64_t size_of(std::string_view text) {
    constexpr std::string_view expected = "a size, such as 4096 or 4KiB";
    if (const std::optional<std::uint64_t> count = to_integer(text))
      return saturated_product(*count, size_unit_);
    // Spreadsheets group digits in threes. Bytes and sectors come whole, so there the mark is no decimal one.
    std::string digits(text);
    const std::size_t mark = digits.find_first_of(",.' ");
    const bool grouped = mark > 0 && mark <= 3 && (digits.size() - mark) % 4 == 0 && is_digit(digits.back());
    if (grouped && size_unit_ <= sector_size) {
      if (digits.ends_with(".000") && mark + 4 == digits.size())
        bad_field(text, "a size without a mark that could be a decimal point");
      for (std::size_t i = mark; i < digits.size() && digits[i] == text[mark]; i += 3) digits.erase(i, 1);
    } else if (row_.separator() != ',') {
      check_decimal_mark(text, size_mark_);
      if (grouped && digits.front() != '0' && !std::exchange(warned_of_grouping_, true))
        sink().warn(
            fmt::format("the mark in the size {} is taken as a decimal point, and not as grouping thousands",
                        quote(text)));
      std::replace(digits.begin(), digits.end(), ',', '.');
    }
    return size_with_unit(digits, size_unit_, expected);
  }

  /// Beside 10,5 the number 1.200 may be twelve hundred.
  void check_decimal_mark(std::string_view number, std::optional<char>& usual) const {
    const std::size_t mark = row_.separator() == ',' ? std::string_view::npos : number.find_first_of(",.");
    if (mark == std::string_view::npos) return;
    if (usual.value_or(number[mark]) != number[mark])
      bad_field(number, "the same decimal mark as in earlier rows, and no thousands mark");
    usual = number[mark];
  }

  Stamp stamp_of(std::string_view text) {
    constexpr std::string_view expected = "a time: a number, HH:MM:SS or YYYY-MM-DD HH:MM:SS";
    if (text.find(':') != std::string_view::npos) {
      if (const std::optional<Stamp> time = to_time_of_day(text)) return day_(*time);
      if (const std::optional<Stamp> time = to_date_and_time(text)) return *time;
      bad_field(text, expected);
    }
    if (const std::optional<Stamp> first = time_unit_ ? std::nullopt : to_scaled(text, 1)) {
      time_unit_ = likely_time_unit(*first);
      sink().warn(fmt::format("the time column has no unit, and {} is assumed; --time-unit sets it",
                              format_quantity({static_cast<double>(time_unit_->ps)}, Dimension::time)));
    }
    if (const std::optional<Stamp> time = time_unit_ ? to_scaled(text, time_unit_->ps) : std::nullopt)
      return *time;
    return time_with_unit(text, time_unit_, expected);
  }

  std::optional<CsvHeader> header_;
  CsvColumns columns_;
  Row row_;
  std::optional<char> separator_;
  std::optional<char> time_mark_;
  std::optional<char> size_mark_;
  bool warned_of_grouping_ = false;
  std::size_t cells_ = 0;
  std::optional<Time> time_unit_;
  std::optional<Time> duration_unit_;
  std::uint64_t size_unit_ = 1;
  std::optional<Direction> truth_means_;
  DayClock day_;
};

}  // namespace

Format csv_format() {
  return {.about = {"csv", "Any CSV or TSV table with a header", "nfs"},
          .takes_time_unit = true,
          .make_parser = new_parser<CsvParser>};
}

}  // namespace hcasim::traces

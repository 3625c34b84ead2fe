#include "traces/formats/csv/table_rows.hpp"

#include <fmt/core.h>

#include <cctype>
#include <utility>

#include "base/quantity.hpp"
#include "base/text.hpp"
#include "traces/formats/csv/operations.hpp"

namespace hcasim::traces {
namespace {

constexpr std::string_view a_table_time =
    "a time: a number, HH:MM:SS, or a date with one, as in 2024-03-01 12:00:00";

/// How R, pandas, databases and spreadsheets write that there is no value.
bool is_missing(std::string_view cell) {
  if (!cell.empty() && is_digit(cell.front())) return false;
  return is_one_of(cell,
                   {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nil", "\\n", "-", "--", "?"});
}

}  // namespace

TableRows::TableRows(Sink& sink, CsvColumns columns, std::uint64_t header_line, Processes processes)
    : sink_(sink),
      columns_(std::move(columns)),
      header_line_(header_line),
      processes_(processes),
      time_unit_(sink.recording().input.time_unit),
      size_unit_(bytes_in(columns_.size.value().unit).value_or(1)),
      sizes_(sink, size_unit_ == 1 || begins(columns_.size.value().unit, "sector")),
      times_(sink, false),
      durations_(sink, false),
      dates_(sink, columns_.date_order) {
  if (!time_unit_ && columns_.time) time_unit_ = to_time_unit(columns_.time->unit);
  // A duration without a unit is left out: nothing hints at one.
  if (columns_.duration) duration_unit_ = to_time_unit(columns_.duration->unit);
  const CsvColumn& size = columns_.size.value();
  if (sink.recording().input.sector_size && !begins(size.unit, "sector"))
    throw InputError({"--sector-size"},
                     "the sizes are not in sectors; --columns size=NAME:sectors says that they are");
  if (size.unit.empty() && !contains(size.name, "byte")) {
    size_check_ = SizeUnitCheck::of_bytes(
        sink, fmt::format("give --columns size={0}:sectors or size={0}:bytes", size.index + 1));
  }
}

void TableRows::look_for_date(const Row& first) {
  const std::optional<WrittenTime> time = to_written_time(cell_in(first, columns_.time));
  if (columns_.date || !columns_.time || !time || !time->date.empty()) return;
  for (std::size_t index = 0; index < first.size(); ++index) {
    if (has_role(columns_, index) || is_number(first[index]) || !is_date(first[index])) continue;
    columns_.date = CsvColumn{.index = index, .name = std::to_string(index + 1)};
    return sink_.warn(fmt::format(
        "each time's day is read from column {}, which starts with {}; --columns date=NAME chooses",
        index + 1, quote(first[index])));
  }
}

void TableRows::take(const Row& row) {
  const std::optional<Direction> direction = direction_of(row);
  if (!direction) return sink_.skip("rows that are neither reads nor writes");
  Event io{.direction = *direction, .size = size_of(row, columns_.size.value())};
  const Stamp stamp = stamp_of(row);
  if (const std::string_view address = cell_in(row, columns_.address); !is_missing(address))
    io.address = VirtualAddress{integer_field(address, "a buffer's address")};
  if (duration_unit_ && columns_.duration && !is_missing(cell_in(row, columns_.duration))) {
    const std::string_view number =
        durations_.plain(cell_in(row, columns_.duration), place_of(row, *columns_.duration));
    io.duration = as_duration(time_with_unit(number, duration_unit_, "a duration"));
  }
  const std::string_view device = cell_in(row, columns_.device);
  const std::string_view process = cell_in(row, columns_.process);
  const std::string_view rank = cell_in(row, columns_.rank);
  sink_.emit(stamp,
             {.stream = device,
              .space = rank.empty() && processes_ == Processes::own_buffers ? process : rank,
              .device = device,
              .process_id = process,
              .process_name = cell_in(row, columns_.command),
              .rank = rank},
             std::move(io));
}

void TableRows::finish() {
  if (size_check_) size_check_->finish();
}

bool TableRows::is_read_or_write(const Row& row) const {
  if (columns_.all) return row.has_number(columns_.size.value().index);
  return to_table_operation(cell_in(row, columns_.op), columns_) <= TableOperation::write;
}

std::optional<Direction> TableRows::direction_of(const Row& row) const {
  if (columns_.all) return columns_.all;
  const std::string_view op = cell_in(row, columns_.op);
  switch (to_table_operation(op, columns_)) {
    case TableOperation::read:
      return Direction::read;
    case TableOperation::write:
      return Direction::write;
    case TableOperation::other:
      return std::nullopt;
    case TableOperation::either:
      throw InputError(
          {sink_.file().name, sink_.line()},
          fmt::format("the direction {} could mean either; give --columns read=0,write=1 or the reverse",
                      quote(op)));
    case TableOperation::unknown:
      break;
  }
  // A log of all that a program does has many operations, and a size only for those that move data.
  if (!op.empty() && is_missing(cell_in(row, columns_.size))) return std::nullopt;
  bad_field(
      op,
      "a direction such as R, W, read or write; --columns read=VALUE,write=VALUE,other=VALUE names others");
}

std::uint64_t TableRows::size_of(const Row& row, const CsvColumn& column) {
  constexpr std::string_view expected = "a size, such as 4096 or 4KiB";
  const std::string_view cell = row[column.index];
  std::optional<std::uint64_t> count = to_integer(cell);
  if (!count) {
    const std::string_view plain = sizes_.plain(cell, place_of(row, column));
    count = to_integer(plain);
    if (!count) {
      const auto [number, unit] = number_and_unit(plain);
      const std::optional<std::uint64_t> scale = unit.empty() ? size_unit_ : bytes_in(unit);
      if (!scale || !is_number(number)) bad_field(cell, expected);
      return size_with_unit(number, *scale, expected);
    }
  }
  if (size_check_) size_check_->add(*count);
  return saturated_product(*count, size_unit_);
}

std::optional<std::uint64_t> TableRows::bytes_in(std::string_view unit) const {
  if (is_one_of(unit, {"sector", "sectors"})) return sink_.sector_bytes();
  if (!is_one_of(unit, {"kb", "mb", "gb", "tb"})) return to_size_unit(unit);
  const std::optional<std::uint64_t> bytes = to_size_unit(unit.substr(0, 1));
  sink_.warn(fmt::format("the size unit {}B is taken as {} bytes",
                         static_cast<char>(std::toupper(unit.front())), bytes.value()));
  return bytes;
}

Stamp TableRows::stamp_of(const Row& row) {
  if (!columns_.time) {
    const std::optional<Stamp> midnight = midnight_of(row);
    return midnight ? *midnight + to_written_time(cell_in(row, columns_.date)).value().since_midnight : 0;
  }
  const std::string_view cell = cell_in(row, columns_.time);
  if (cell.find(':') == std::string_view::npos) return numeric_stamp_of(row, *columns_.time);
  const std::optional<WrittenTime> written = to_written_time(cell);
  if (!written && std::count(cell.begin(), cell.end(), ':') == 1 && cell.find('.') != std::string_view::npos)
    bad_field(cell, "a time with its hours; a spreadsheet keeps them if the column's format is hh:mm:ss.000");
  if (!written) bad_field(cell, a_table_time);
  if (written->date.empty()) {
    const std::optional<Stamp> midnight = midnight_of(row);
    return midnight ? *midnight + written->since_midnight : day_(written->since_midnight);
  }
  const std::optional<Stamp> midnight = dates_.midnight(written->date, place_of(row, *columns_.time));
  if (!midnight) bad_field(cell, a_table_time);
  return *midnight + written->since_midnight;
}

Stamp TableRows::numeric_stamp_of(const Row& row, const CsvColumn& column) {
  const std::string_view cell = row[column.index];
  const std::string_view number = times_.plain(cell, place_of(row, column));
  if (const std::optional<Stamp> first = time_unit_ ? std::nullopt : to_scaled(number, 1)) {
    time_unit_ = likely_time_unit(*first);
    sink_.warn(fmt::format("the time column has no unit, and {} is assumed; --time-unit sets it{}",
                           format_quantity({static_cast<double>(time_unit_->ps)}, Dimension::time),
                           is_spreadsheet_day(*first) ? ", to 1d if these are a spreadsheet's days" : ""));
  }
  if (const std::optional<Stamp> time = time_unit_ ? to_scaled(number, time_unit_->ps) : std::nullopt) {
    if (columns_.date) {
      sink_.warn(
          fmt::format("the times are numbers, so the column {} is not used", quote(columns_.date->name)));
      columns_.date.reset();
    }
    return *time;
  }
  // Spreadsheets leave out a time of 0:00.
  if (const std::optional<Stamp> midnight = cell.empty() || !is_digit(cell.back())
                                                ? std::nullopt
                                                : dates_.midnight(cell, place_of(row, column)))
    return *midnight;
  return time_with_unit(number, time_unit_, a_table_time);
}

std::optional<Stamp> TableRows::midnight_of(const Row& row) {
  if (!columns_.date) return std::nullopt;
  const std::string_view cell = row[columns_.date->index];
  const std::optional<WrittenTime> written = to_written_time(cell);
  const std::optional<Stamp> midnight =
      written ? dates_.midnight(written->date, place_of(row, *columns_.date)) : std::nullopt;
  if (!midnight && has_read_a_date_) bad_field(cell, "a date, as in the rows before");
  if (!midnight) {
    sink_.warn(fmt::format("the column {} is not used, because {} is no date", quote(columns_.date->name),
                           quote(cell)));
    columns_.date.reset();
  }
  has_read_a_date_ = true;
  return midnight;
}

}  // namespace hcasim::traces

// From the cells of a sheet to measurements.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <utility>

#include "base/params/config_file.hpp"
#include "base/text.hpp"
#include "studies/measurement_cells.hpp"
#include "studies/measurement_sheet.hpp"

namespace hcasim {
namespace {

constexpr std::size_t most_title_rows = 100;

enum class TableColumn : std::uint8_t {
  experiment,
  value,
  unit,
  config,
  set,
  mode,
  size,
  depth,
  phase,
  statistic,
  tolerance,
  use,
  source,
  count_
};
constexpr auto table_column_names =
    std::to_array<std::string_view>({"experiment", "value", "unit", "config", "set", "mode", "size", "depth",
                                     "phase", "statistic", "tolerance", "use", "source"});
constexpr std::size_t required_table_columns = 3;

std::size_t column_named(const std::string& title) {
  return static_cast<std::size_t>(
      std::find(table_column_names.begin(), table_column_names.end(), lower_case(title)) -
      table_column_names.begin());
}

std::size_t required_columns_in(const SheetRow& row) {
  std::array<bool, required_table_columns> named{};
  for (const std::string& title : row.cells) {
    if (const std::size_t column = column_named(title); column < named.size()) named[column] = true;
  }
  return static_cast<std::size_t>(std::count(named.begin(), named.end(), true));
}

struct HeaderPlace {
  std::uint64_t line = 0;
  char separator = ',';
};

/// The header is the first row that names the most required columns, under any separator.
HeaderPlace locate_header(std::string_view text, const Location& where) {
  HeaderPlace place;
  std::size_t best = 0;
  for (const char separator : {',', ';', '\t', '|'}) {
    SheetReader sheet(text, separator);
    for (std::size_t i = 0; i < most_title_rows && best < required_table_columns; ++i) {
      const std::optional<SheetRow> row = sheet.next();
      if (!row) break;
      if (const std::size_t count = required_columns_in(*row); count > best) {
        best = count;
        place = {row->line, separator};
      }
    }
  }
  if (best != 0) return place;
  if (trim(text).empty()) throw InputError(where, "the table is empty");
  if (text.starts_with("PK\x03\x04")) throw InputError(where, "this is a workbook; save the sheet as CSV");
  throw InputError(where, "found no header row with the columns experiment, value and unit");
}

class TableParser {
 public:
  TableParser(std::string_view text, const std::string& name, HeaderPlace header)
      : table_{name}, header_line_(header.line), sheet_(text, header.separator), numbers_(header.separator) {}

  MeasurementTable parse() {
    const SheetRow header = read_header();
    std::vector<SheetRow> rows;
    while (std::optional<SheetRow> row = sheet_.next()) {
      if (row->unclosed) throw InputError(at(*row), "a quotation mark opens a cell, and none closes it");
      if (row->cells == header.cells) continue;  // Tables that were joined keep their headers.
      check_row_count(rows.size() + 1, at(*row));
      if (row->cells.size() > header.cells.size()) {
        throw InputError(
            at(*row), fmt::format("the row has {} cells and the header {}; a cell that holds the separator, "
                                  "as a decimal comma may, needs quotes",
                                  row->cells.size(), header.cells.size()));
      }
      for (const TableColumn column : {TableColumn::value, TableColumn::tolerance})
        numbers_.learn(cell(*row, column));
      rows.push_back(std::move(*row));
    }
    if (rows.empty()) throw InputError(at(header), "the table has a header and no rows");
    for (const SheetRow& row : rows) table_.rows.push_back(parse_row(row));
    return std::move(table_);
  }

 private:
  Location at(const SheetRow& row) const { return {table_.name, row.line}; }

  SheetRow read_header() {
    SheetRow header;
    while (header.line < header_line_) header = sheet_.next().value_or(SheetRow{header_line_});
    std::vector<std::string> ignored;
    for (std::size_t i = 0; i < header.cells.size(); ++i) {
      const std::size_t column = column_named(header.cells[i]);
      if (column == places_.size()) {
        if (!header.cells[i].empty() && ignored.size() < 10) ignored.push_back(quote(header.cells[i]));
      } else if (std::exchange(places_[column], i)) {
        throw InputError(at(header), fmt::format("two columns are named {}", table_column_names[column]));
      }
    }
    for (std::size_t column = 0; column < required_table_columns; ++column) {
      if (!places_[column])
        throw InputError(at(header), fmt::format("the header has no {} column", table_column_names[column]));
    }
    if (!ignored.empty())
      table_.warnings.push_back(
          fmt::format("{}: columns that are not read: {}", at(header).text(), join(ignored, ", ")));
    return header;
  }

  std::string cell(const SheetRow& row, TableColumn column) const {
    const std::size_t place = places_[static_cast<std::size_t>(column)].value_or(row.cells.size());
    return place < row.cells.size() ? row.cells[place] : "";
  }

  Measurement parse_row(const SheetRow& row) const {
    using enum TableColumn;
    Measurement found{
        .where = at(row), .config = config_path(cell(row, config)), .source = cell(row, source)};
    const Location& where = found.where;
    for (const TableColumn column : {experiment, value, unit}) {
      if (cell(row, column).empty())
        throw InputError(
            where, fmt::format("the row has no {}", table_column_names[static_cast<std::size_t>(column)]));
    }
    found.experiment = &find_experiment(cell(row, experiment), where);
    found.set = parse_row_overrides(cell(row, set), where);
    if (const std::string text = cell(row, mode); !text.empty()) found.mode = parse_trial_mode(text, where);
    if (const std::string text = cell(row, size); !text.empty())
      found.size = parse_trial_size(numbers_.plain(text, where), where);
    found.unit = parse_measured_unit(cell(row, unit), found);
    found.value = parse_value(cell(row, value), found);
    if (const std::string text = cell(row, depth); !text.empty())
      found.depth = parse_trial_depth(numbers_.plain(text, where), where);
    if (const std::string text = cell(row, phase); !text.empty())
      found.phase = parse_command_phase(text, where);
    if (const std::string text = cell(row, statistic); !text.empty())
      found.statistic = parse_statistic(text, where);
    if (const std::string text = cell(row, use); !text.empty()) found.use = parse_row_use(text, where);
    if (const std::string text = cell(row, tolerance); !text.empty())
      found.tolerance = parse_tolerance(numbers_.plain(text, where), where);
    check_combination(found);
    return found;
  }

  double parse_value(const std::string& text, const Measurement& row) const {
    const std::string plain = numbers_.plain(text, row.where);
    const char* const end = plain.data() + plain.size();
    double number = 0;
    const std::from_chars_result read = std::from_chars(plain.data(), end, number);
    const bool in_range = number >= (row.unit.is_rate ? 1e-9 : 0) && number <= 1e12;
    if (read.ec != std::errc{} || read.ptr != end || !in_range) {
      throw InputError(row.where, text,
                       row.unit.is_rate ? "a number above 0 and up to 1e12 as the value"
                                        : "a number from 0 to 1e12 as the value");
    }
    return number;
  }

  static void check_combination(const Measurement& row) {
    const Experiment& experiment = *row.experiment;
    const auto refuse_if = [&](bool wrong, std::string_view why) {
      if (wrong) throw InputError(row.where, fmt::format("{} {}", experiment.name, why));
    };
    const bool is_workload = experiment.kind == ExperimentKind::workload;
    refuse_if(is_workload && row.mode.empty(), "needs a mode");
    refuse_if(!is_workload && experiment.usual_mode.empty() && !row.mode.empty(), "takes no mode");
    refuse_if(experiment.runs_alone && row.depth.value_or(0) != 0, "runs alone, so it takes no depth");
    refuse_if(row.phase && experiment.kind != ExperimentKind::command, "has no phases; only commands have");
    refuse_if(experiment.measures_rate() && row.statistic != Statistic::mean,
              "is a rate, and has only a mean");
    refuse_if(experiment.needs_idle_adapter && row.depth.value_or(0) != 0,
              "is given only while the adapter starts or stops, so it takes no depth");
  }

  std::string config_path(const std::string& text) const {
    if (text.empty()) return text;
    if (is_shipped_config(text, ConfigKind::adapter)) return lower_case(text);
    const std::filesystem::path beside = std::filesystem::path(table_.name).parent_path() / text;
    std::error_code unreadable;
    return std::filesystem::exists(beside, unreadable) ? beside.string() : text;
  }

  MeasurementTable table_;
  std::uint64_t header_line_;
  SheetReader sheet_;
  SheetNumbers numbers_;
  std::array<std::optional<std::size_t>, count_of<TableColumn>> places_;
};

}  // namespace

MeasurementTable parse_measurements(std::string_view text, const std::string& name) {
  return TableParser(text, name, locate_header(text, {name})).parse();
}

}  // namespace hcasim

#include "studies/measurement_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <utility>

#include "base/params/config_file.hpp"
#include "base/text.hpp"
#include "studies/measurement_cells.hpp"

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
  limit,
  count_
};
constexpr auto table_column_names =
    std::to_array<std::string_view>({"experiment", "value", "unit", "config", "set", "mode", "size", "depth",
                                     "phase", "statistic", "tolerance", "use", "source", "limit"});
constexpr std::size_t required_table_columns = 3;

/// How spreadsheets, R and pandas say that a cell is empty.
bool means_nothing(std::string_view cell) {
  constexpr auto words = std::to_array<std::string_view>(
      {"", "na", "n/a", "#n/a", "nan", "null", "none", "-", "\u2013", "\u2014"});
  return std::find(words.begin(), words.end(), lower_case(cell)) != words.end();
}

std::string without_brackets(std::string_view text) {
  const bool enclosed =
      (text.starts_with('(') && text.ends_with(')')) || (text.starts_with('[') && text.ends_with(']'));
  return std::string(enclosed ? trim(text.substr(1, text.size() - 2)) : text);
}

std::string_view title_of(TableColumn column) { return table_column_names[static_cast<std::size_t>(column)]; }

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
std::optional<HeaderPlace> locate_header(std::string_view text) {
  std::optional<HeaderPlace> place;
  std::size_t best = 0;
  for (const char separator : {',', ';', '\t', '|'}) {
    SheetReader sheet(text, separator);
    for (std::size_t seen = 0; seen < most_title_rows && best < required_table_columns;) {
      const std::optional<SheetRow> row = sheet.next();
      if (!row) break;
      // A lone # is the title of a column that numbers the rows.
      if (row->sources.front().starts_with('#') && row->cells.front() != "#") continue;
      ++seen;
      if (const std::size_t count = required_columns_in(*row); count > best) {
        best = count;
        place = {row->line, separator};
      }
    }
  }
  return place;
}

class TableParser {
 public:
  TableParser(std::string_view text, const std::string& name, HeaderPlace header)
      : table_{name}, header_place_(header), sheet_(text, header.separator), numbers_(header.separator) {}

  MeasurementSheet parse() {
    read_header();
    std::vector<std::string_view> value_cells;
    for (const SheetRow& row : read_rows()) {
      std::optional<Measurement> found = row.starts_with_hash() ? parse_unless_comment(row) : parse_row(row);
      if (!found) continue;
      table_.rows.push_back(*std::move(found));
      value_cells.push_back(row.sources[place_of(TableColumn::value).value()]);
    }
    if (table_.rows.empty()) throw InputError(at(header_), "the table has a header and no rows");
    return {std::move(table_), std::move(value_cells), header_place_.separator, numbers_};
  }

 private:
  Location at(const SheetRow& row) const { return {table_.name, row.line}; }
  std::optional<std::size_t> place_of(TableColumn column) const {
    return places_[static_cast<std::size_t>(column)];
  }

  void warn(const SheetRow& row, std::string_view text) {
    constexpr std::size_t most_warnings = 20;
    if (table_.warnings.size() < most_warnings)
      table_.warnings.push_back(fmt::format("{}: {}", at(row).text(), text));
  }

  void read_header() {
    while (header_.line < header_place_.line) header_ = sheet_.next().value_or(SheetRow{header_place_.line});
    std::vector<std::string> ignored;
    for (std::size_t i = 0; i < header_.cells.size(); ++i) {
      const std::size_t column = column_named(header_.cells[i]);
      if (column == places_.size()) {
        if (!header_.cells[i].empty() && ignored.size() < 10) ignored.push_back(quote(header_.cells[i]));
      } else if (std::exchange(places_[column], i)) {
        throw InputError(at(header_), fmt::format("two columns are named {}", table_column_names[column]));
      }
    }
    if (!ignored.empty()) warn(header_, fmt::format("columns that are not read: {}", join(ignored, ", ")));
  }

  /// All that may be data. Their numbers are looked at together, before any is read.
  std::vector<SheetRow> read_rows() {
    std::vector<SheetRow> rows;
    while (std::optional<SheetRow> row = sheet_.next()) {
      // Tables that were joined keep their headers.
      if (row->cells == header_.cells || row->cells == units_.cells) continue;
      if (row->starts_with_hash() && !could_be_data(*row)) continue;
      if (rows.empty() && is_row_of_units(*row)) {
        units_ = *std::move(row);
        continue;
      }
      const std::string value = cell(*row, TableColumn::value);
      std::string_view number = value;
      take_limit_sign(number);
      numbers_.learn(number);
      numbers_.learn(cell(*row, TableColumn::tolerance));
      check_row_count(rows.size() + 1, at(*row));
      rows.push_back(*std::move(row));
    }
    for (const TableColumn column : {TableColumn::experiment, TableColumn::value, TableColumn::unit}) {
      if (!place_of(column) && (column != TableColumn::unit || unit_of(TableColumn::value).empty()))
        throw InputError(at(header_), fmt::format("the header has no {} column", title_of(column)));
    }
    return rows;
  }

  /// It has no digit, and names no experiment.
  bool is_row_of_units(const SheetRow& row) const {
    const auto has_digit = [](const std::string& text) {
      return text.find_first_of("0123456789") != std::string::npos;
    };
    if (std::any_of(row.cells.begin(), row.cells.end(), has_digit)) return false;
    const std::string experiment = cell(row, TableColumn::experiment);
    return experiment.empty() || without_brackets(experiment) != experiment;
  }

  /// Whether a `#` at the start of the row can belong to its first cell.
  bool could_be_data(const SheetRow& row) const {
    if (cell(row, TableColumn::experiment).empty() || cell(row, TableColumn::value).empty()) return false;
    const auto first = static_cast<TableColumn>(column_named(header_.cells.front()));
    if (first == TableColumn::source || first == TableColumn::count_ || means_nothing(row.cells.front()))
      return true;
    std::error_code unreadable;
    return first == TableColumn::config &&
           std::filesystem::exists(config_path(row.cells.front()), unreadable);
  }

  std::optional<Measurement> parse_unless_comment(const SheetRow& row) {
    try {
      return parse_row(row);
    } catch (const InputError& error) {
      warn(row,
           fmt::format("taken as a comment, since it starts with # and is no valid row: {}", error.cause()));
      return std::nullopt;
    }
  }

  std::string cell(const SheetRow& row, TableColumn column) const {
    const std::size_t place = place_of(column).value_or(row.cells.size());
    if (place >= row.cells.size()) return "";
    const bool is_kept = column == TableColumn::source || column == TableColumn::value;
    return !is_kept && means_nothing(row.cells[place]) ? "" : row.cells[place];
  }

  /// What the row of units gives the column's bare numbers.
  std::string unit_of(TableColumn column) const {
    const std::string unit = without_brackets(cell(units_, column));
    return means_nothing(unit) ? "" : unit;
  }

  std::string with_unit(const std::string& text, TableColumn column) const {
    const bool is_bare = text.find_first_not_of("0123456789.,' ") == std::string::npos;
    return is_bare ? text + unit_of(column) : text;
  }

  Measurement parse_row(const SheetRow& row) const {
    using enum TableColumn;
    Measurement found{
        .where = at(row), .config = config_path(cell(row, config)), .source = cell(row, source)};
    const Location& where = found.where;
    check_shape(row);
    const std::string unit_text = cell(row, unit).empty() ? unit_of(value) : cell(row, unit);
    if (unit_text.empty()) throw InputError(where, "the row has no unit");
    found.experiment = &find_experiment(cell(row, experiment), where);
    found.set = parse_row_overrides(cell(row, set), where);
    if (const std::string text = cell(row, mode); !text.empty()) found.mode = parse_trial_mode(text, where);
    if (const std::string text = cell(row, size); !text.empty())
      found.size = parse_size_cell(with_unit(text, size), where);
    found.unit = parse_measured_unit(unit_text, found);
    if (const std::string text = cell(row, limit); !text.empty()) found.limit = parse_limit(text, where);
    read_value(cell(row, value), found);
    if (const std::string text = cell(row, depth); !text.empty())
      found.depth = parse_trial_depth(numbers_.whole(text, where), where);
    if (const std::string text = cell(row, phase); !text.empty())
      found.phase = parse_command_phase(text, where);
    if (const std::string text = cell(row, statistic); !text.empty())
      found.statistic = parse_statistic(text, where);
    if (const std::string text = cell(row, use); !text.empty()) found.use = parse_row_use(text, where);
    if (const std::string text = cell(row, tolerance); !text.empty())
      found.tolerance = parse_tolerance(numbers_.plain(with_unit(text, tolerance), where), where);
    check_combination(found);
    return found;
  }

  void check_shape(const SheetRow& row) const {
    if (row.unclosed) throw InputError(at(row), "a quotation mark opens a cell, and none closes it");
    if (row.cells.size() > header_.cells.size()) {
      throw InputError(at(row),
                       fmt::format("the row has {} cells and the header {}; a cell that holds the separator, "
                                   "as a decimal comma may, needs quotes",
                                   row.cells.size(), header_.cells.size()));
    }
    for (const TableColumn column : {TableColumn::experiment, TableColumn::value}) {
      if (cell(row, column).empty())
        throw InputError(at(row), fmt::format("the row has no {}", title_of(column)));
    }
  }

  std::uint64_t parse_size_cell(const std::string& text, const Location& where) const {
    const std::string unit =
        lower_case(trim(text.substr(std::min(text.find_first_not_of("0123456789.,' "), text.size()))));
    const bool in_bytes = unit == "b" || unit.starts_with("byte");
    return parse_trial_size(in_bytes ? numbers_.whole(text, where) : numbers_.plain(text, where), where);
  }

  void read_value(std::string_view text, Measurement& row) const {
    if (const std::optional<Limit> signed_limit = take_limit_sign(text)) {
      if (row.limit && row.limit != signed_limit)
        throw InputError(row.where, fmt::format("the value is written as a {}, and the limit column says {}",
                                                name_of(*signed_limit), name_of(*row.limit)));
      row.limit = signed_limit;
    }
    row.value = parse_value(text, row);
  }

  double parse_value(std::string_view text, const Measurement& row) const {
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
    refuse_if(row.phase && !experiment.has_phases(), "has no phases; only commands have");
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
  HeaderPlace header_place_;
  SheetRow header_;
  SheetRow units_;  ///< Has no cells unless a row of units follows the header.
  SheetReader sheet_;
  SheetNumbers numbers_;
  std::array<std::optional<std::size_t>, count_of<TableColumn>> places_;
};

}  // namespace

bool has_table_header(std::string_view text) { return locate_header(text).has_value(); }

MeasurementSheet parse_sheet(std::string_view text, const std::string& name) {
  if (const std::optional<HeaderPlace> header = locate_header(text))
    return TableParser(text, name, *header).parse();
  if (trim(text).empty()) throw InputError({name}, "the table is empty");
  if (text.starts_with("PK\x03\x04")) throw InputError({name}, "this is a workbook; save the sheet as CSV");
  throw InputError(
      {name},
      "found no header row with the columns experiment, value and unit, and no output of perftest or OSU");
}

}  // namespace hcasim

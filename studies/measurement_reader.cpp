// From the cells of a sheet to measurements.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <utility>

#include "base/params/config_file.hpp"
#include "base/text.hpp"
#include "studies/measurement.hpp"
#include "studies/measurement_sheet.hpp"
#include "testbench/known_modes.hpp"

namespace hcasim {
namespace {

constexpr std::size_t most_table_rows = 100'000;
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

constexpr auto measured_units = std::to_array<MeasuredUnit>({{"ns", false, 1e-3},
                                                             unit_us,
                                                             {"ms", false, 1e3},
                                                             {"s", false, 1e6},
                                                             unit_mb_s,
                                                             {"MiB/s", true, 0x1p20 / 1e6},
                                                             {"GB/s", true, 1e3},
                                                             {"GiB/s", true, 0x1p30 / 1e6},
                                                             {"Mbit/s", true, 0.125},
                                                             {"Gbit/s", true, 125}});

/// Any spelling that a quantity may have, such as µs or Gbps, comes to one of the units above.
MeasuredUnit parse_measured_unit(const std::string& text, const Experiment& experiment,
                                 const Location& where) {
  const bool is_rate = experiment.measures_rate();
  const std::string expected = fmt::format(
      "{} as the unit of {}", is_rate ? "MB/s, MiB/s, Mbit/s or Gbit/s" : "ns, us or ms", experiment.name);
  // Capitals turn the micro sign into a Greek Mu.
  const std::string spelling = text == "\u039CS" ? "us" : text;
  Quantity one;
  try {
    one = parse_quantity("1 " + spelling, is_rate ? Dimension::rate : Dimension::time, where);
  } catch (const InputError&) {
    throw InputError(where, text,
                     expected + (text.ends_with("b/s") ? ", since b could be bits or bytes" : ""));
  }
  for (const MeasuredUnit& unit : measured_units) {
    if (unit.is_rate == is_rate && std::abs(one.value / 1e6 / unit.factor - 1) < 1e-9) return unit;
  }
  throw InputError(where, text, expected);
}

template <typename Enum>
Enum parse_table_word(std::string_view text, std::size_t count, std::string_view kind,
                      const Location& where) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < count; ++i) {
    if (equal_ignoring_case(text, names.emplace_back(name_of(static_cast<Enum>(i)))))
      return static_cast<Enum>(i);
  }
  throw InputError(where, unknown_name(kind, text, names));
}

/// Blanks part the overrides, but may also stand around an equals sign or before a unit.
std::vector<std::string> parse_row_overrides(const std::string& text, const Location& where) {
  std::vector<std::string> words = split(text, ' ');
  std::erase(words, "");
  std::vector<std::string> overrides;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::size_t equals = words[i].find('=');
    const bool is_key =
        equals == std::string::npos ? i + 1 < words.size() && words[i + 1].starts_with('=') : equals > 0;
    if (is_key) overrides.emplace_back();
    if (overrides.empty()) throw InputError(where, text, "KEY=VALUE in the set column");
    overrides.back() += words[i];
  }
  return overrides;
}

class TableParser {
 public:
  TableParser(std::string_view text, const std::string& name)
      : table_{name}, sheet_(text, find_separator(text)) {}

  MeasurementTable parse() {
    const SheetRow header = find_header();
    std::vector<SheetRow> rows;
    while (std::optional<SheetRow> row = sheet_.next()) {
      if (row->unclosed) throw InputError(at(*row), "a quotation mark opens a cell, and none closes it");
      if (row->cells == header.cells) continue;  // Tables that were joined keep their headers.
      if (rows.size() == most_table_rows) throw InputError(at(*row), "a table may have at most 100,000 rows");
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

  static std::size_t column_named(const std::string& title) {
    return static_cast<std::size_t>(
        std::find(table_column_names.begin(), table_column_names.end(), lower_case(title)) -
        table_column_names.begin());
  }

  /// The header is the first row that names the most required columns, under any separator.
  char find_separator(std::string_view text) {
    std::size_t best = 0;
    for (const char separator : {',', ';', '\t', '|'}) {
      SheetReader sheet(text, separator);
      std::optional<SheetRow> row;
      for (std::size_t i = 0; i < most_title_rows && best < required_table_columns && (row = sheet.next());
           ++i) {
        std::array<bool, required_table_columns> named{};
        for (const std::string& title : row->cells) {
          if (const std::size_t column = column_named(title); column < named.size()) named[column] = true;
        }
        const auto count = static_cast<std::size_t>(std::count(named.begin(), named.end(), true));
        if (count <= best) continue;
        best = count;
        header_line_ = row->line;
        separator_ = separator;
      }
    }
    if (best != 0) return separator_;
    throw InputError({table_.name}, text.find_first_not_of(" \t\n") == std::string_view::npos
                                        ? "the table is empty"
                                    : text.starts_with("PK\x03\x04")
                                        ? "this is a workbook; save the sheet as CSV"
                                        : "found no header row with the columns experiment, value and unit");
  }

  SheetRow find_header() {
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
    found.unit = parse_measured_unit(cell(row, unit), *found.experiment, where);
    found.value = parse_value(cell(row, value), found);
    if (const std::string text = cell(row, mode); !text.empty()) found.mode = parse_trial_mode(text, where);
    if (const std::string text = cell(row, size); !text.empty())
      found.size = parse_trial_size(numbers_.plain(text, where), where);
    if (const std::string text = cell(row, depth); !text.empty())
      found.depth = parse_trial_depth(numbers_.plain(text, where), where);
    if (const std::string text = cell(row, phase); !text.empty())
      found.phase = parse_table_word<CommandPhase>(text, count_of<CommandPhase>, "phase", where);
    if (const std::string text = cell(row, statistic); !text.empty())
      found.statistic = parse_statistic(text, where);
    if (const std::string text = cell(row, use); !text.empty())
      found.use = parse_table_word<RowUse>(text, 2, "use", where);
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
    refuse_if(!is_workload && !row.mode.empty(), "takes no mode");
    refuse_if(row.phase && experiment.kind != ExperimentKind::command, "has no phases; only commands have");
    refuse_if(experiment.measures_rate() && row.statistic != Statistic::mean,
              "is a rate, and has only a mean");
    refuse_if(experiment.needs_idle_adapter && row.depth.value_or(0) != 0,
              "is given only while the adapter starts or stops, so it takes no depth");
  }

  std::string config_path(const std::string& text) const {
    if (text.empty()) return text;
    if (std::find(shipped_.begin(), shipped_.end(), lower_case(text)) != shipped_.end())
      return lower_case(text);
    const std::filesystem::path beside = std::filesystem::path(table_.name).parent_path() / text;
    std::error_code unreadable;
    return std::filesystem::exists(beside, unreadable) ? beside.string() : text;
  }

  MeasurementTable table_;
  std::uint64_t header_line_ = 0;
  char separator_ = ',';
  SheetReader sheet_;
  SheetNumbers numbers_{separator_};
  std::array<std::optional<std::size_t>, count_of<TableColumn>> places_;
  std::vector<std::string> shipped_ = shipped_config_names(ConfigKind::adapter);
};

}  // namespace

std::uint64_t parse_trial_size(std::string_view text, const Location& where) {
  const std::uint64_t size = parse_size(text, where);
  if (size == 0 || size > max_trial_size) throw InputError(where, text, "a size from 1B to 256MiB");
  return size;
}

std::uint32_t parse_trial_depth(std::string_view text, const Location& where) {
  const std::uint64_t depth = parse_count(text, where);
  if (depth > max_trial_depth) throw InputError(where, text, "a depth of at most 1024");
  return static_cast<std::uint32_t>(depth);
}

std::string parse_trial_mode(std::string_view text, const Location& where) {
  return std::string(known_mode(lower_case(text), where).name);
}

Statistic parse_statistic(std::string_view text, const Location& where) {
  return parse_table_word<Statistic>(text, count_of<Statistic>, "statistic", where);
}

MeasurementTable parse_measurements(std::string_view text, const std::string& name) {
  return TableParser(text, name).parse();
}

}  // namespace hcasim

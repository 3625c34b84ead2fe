#include "studies/measurement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/embedded_file.hpp"
#include "base/escape.hpp"
#include "base/memory_types.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "studies/lab_output/lab_output.hpp"
#include "studies/measurement_reader.hpp"

namespace hcasim {

std::span<const EmbeddedFile> shipped_tables();  // generated from configs/measurements/

namespace {

/// The columns that say what a row runs and where it is from, by which rows can be picked.
std::string column_text(const Measurement& row, std::string_view column, const Location& where) {
  if (column == "config") return row.config;
  if (column == "experiment") return std::string(row.experiment->name);
  if (column == "mode") return row.mode;
  if (column == "use") return std::string(name_of(row.use));
  if (column == "source") return row.source;
  throw InputError(where, column, "config, experiment, mode, use or source");
}

std::string size_text(std::uint64_t size) {
  return format_quantity({static_cast<double>(size)}, Dimension::size);
}

}  // namespace

std::string_view name_of(RowUse use) { return use == RowUse::fit ? "fit" : "check"; }

std::string_view name_of(Limit limit) { return limit == Limit::max ? "max" : "min"; }

std::string_view name_of(Statistic statistic) {
  return std::array{"mean", "p50", "p99", "p99.9"}.at(static_cast<std::size_t>(statistic));
}

std::string_view name_of(CommandPhase phase) {
  return command_phase_specs()[static_cast<std::size_t>(phase)].name;
}

std::uint64_t Measurement::trial_size() const {
  return experiment->sizes.empty() ? page_size : size.value_or(experiment->sizes.front());
}

std::string Measurement::label() const {
  std::vector<std::string> words{std::string(experiment->name)};
  if (!mode.empty()) words.push_back(mode);
  if (size) words.push_back(size_text(*size));
  if (depth.value_or(0) != 0) words.push_back(fmt::format("depth {}", depth.value_or(0)));
  if (phase) words.emplace_back(name_of(*phase));
  if (statistic != Statistic::mean) words.emplace_back(name_of(statistic));
  words.insert(words.end(), set.begin(), set.end());
  return join(words, " ");
}

double Measurement::error_of(double predicted) const {
  constexpr double nanosecond = 1e-3;
  return (predicted - value) / (unit.is_rate ? value : std::max(value, nanosecond / unit.factor));
}

std::string_view Measurement::limit_sign() const {
  if (!limit) return "";
  return limit == Limit::max ? "<=" : ">=";
}

std::string value_text(double value) { return fmt::format("{:.7g}", value); }

void check_row_count(std::size_t rows, const Location& where) {
  if (rows > 100'000) throw InputError(where, "a table may have at most 100,000 rows");
}

MeasurementTable parse_measurements(std::string_view text, const std::string& name) {
  if (!has_table_header(text)) {
    if (std::optional<MeasurementTable> printed = parse_lab_output(text, name)) return *std::move(printed);
  }
  return parse_sheet(text, name).table;
}

MeasurementTable read_measurements(const std::string& path) {
  if (path == mthca_table || path == later_table)
    return {.name = path, .rows = shipped_measurements(path), .origin = TableOrigin::shipped};
  if (path == "-") return parse_measurements(read_text_file("/dev/stdin"), "standard input");
  return parse_measurements(read_text_file(path), path);
}

std::vector<Measurement> shipped_measurements(std::string_view table) {
  for (const EmbeddedFile& file : shipped_tables()) {
    if (file.name.starts_with(table)) return parse_measurements(file.text, std::string(table)).rows;
  }
  broken_invariant("no table of that name is shipped");
}

bool is_shipped_table(std::string_view text) {
  const std::span<const EmbeddedFile> files = shipped_tables();
  return std::any_of(files.begin(), files.end(), [&](const EmbeddedFile& file) { return file.text == text; });
}

std::string measurements_csv(std::span<const Measurement> rows) {
  std::string text =
      "config,experiment,mode,size,depth,set,phase,statistic,value,unit,tolerance,use,source\n";
  for (const Measurement& row : rows) {
    text += csv_line(std::to_array<std::string>(
        {row.config, std::string(row.experiment->name), row.mode, row.size ? size_text(*row.size) : "",
         row.depth ? std::to_string(*row.depth) : "", join(row.set, " "),
         std::string(row.phase ? name_of(*row.phase) : ""), std::string(name_of(row.statistic)),
         std::string(row.limit_sign()) + value_text(row.value), std::string(row.unit.name),
         row.tolerance ? fmt::format("{:g}%", *row.tolerance * 100) : "", std::string(name_of(row.use)),
         row.source}));
  }
  return text;
}

void keep_matching_rows(std::vector<Measurement>& rows, std::string_view filter, const Location& where) {
  const std::size_t equals = filter.find('=');
  if (equals == std::string_view::npos)
    throw InputError(where, filter, "COLUMN=VALUE,..., such as config=tavor");
  const std::string column = lower_case(trim(filter.substr(0, equals)));
  const std::vector<std::string> wanted = split(lower_case(filter.substr(equals + 1)), ',');
  const auto text_of = [&](const Measurement& row) { return lower_case(column_text(row, column, where)); };
  for (const std::string& value : wanted) {
    if (std::none_of(rows.begin(), rows.end(), [&](const Measurement& row) { return text_of(row) == value; }))
      throw InputError(where, fmt::format("no row has {} as its {}", quote(value), column));
  }
  std::erase_if(rows, [&](const Measurement& row) {
    return std::find(wanted.begin(), wanted.end(), text_of(row)) == wanted.end();
  });
}

}  // namespace hcasim

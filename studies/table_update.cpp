#include "studies/table_update.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <map>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "base/text_file.hpp"
#include "studies/measurement_reader.hpp"

namespace hcasim {
namespace {

std::string bytes_to_update(const MeasurementTable& table) {
  const auto refuse_if = [&](bool wrong, std::string_view why) {
    if (wrong) throw InputError({"--update"}, fmt::format("{} {}", quote(table.name), why));
  };
  constexpr std::string_view shipped =
      "is a shipped table of figures from real hardware, which the model's must not replace";
  refuse_if(table.origin == TableOrigin::shipped, shipped);
  refuse_if(table.origin == TableOrigin::lab_tool,
            "is a benchmark's own output, and not a measurement table");
  std::error_code missing;
  refuse_if(table.name.starts_with("/dev/std") || table.name.starts_with("/dev/fd/") ||
                !std::filesystem::is_regular_file(table.name, missing),
            "is not a file that can be rewritten");
  std::string bytes = read_small_file(table.name);
  refuse_if(is_shipped_table(decode_text(bytes)), shipped);
  const std::string encoding = encoding_of(bytes);
  refuse_if(from_utf8(to_utf8(bytes, encoding), encoding) != bytes,
            fmt::format("has bytes that are not {}, which would be lost; save it again as UTF-8", encoding));
  return bytes;
}

/// The cell with another number, and with the quotes and blanks that it had.
std::string cell_with(std::string_view cell, const std::string& number, char separator) {
  constexpr std::string_view number_ends = "0123456789.,";
  const std::string_view before = cell.substr(0, cell.find_first_of(number_ends));
  const std::string_view after = cell.substr(cell.find_last_of(number_ends) + 1);
  const bool needs_quotes = number.find(separator) != std::string::npos && !trim(cell).starts_with('"');
  return needs_quotes ? fmt::format("\"{}\"", number) : fmt::format("{}{}{}", before, number, after);
}

/// By the row's line.
using NewValues = std::map<std::uint64_t, double>;

std::string with_new_values(std::string_view text, const MeasurementSheet& sheet, const NewValues& values) {
  std::string changed;
  std::size_t done = 0;
  for (std::size_t i = 0; i < sheet.table.rows.size(); ++i) {
    const auto value = values.find(sheet.table.rows[i].where.line);
    if (value == values.end()) continue;
    const std::string_view cell = sheet.value_cells[i];
    const auto start = static_cast<std::size_t>(cell.data() - text.data());
    changed += text.substr(done, start - done);
    changed += cell_with(cell, sheet.numbers.written(value_text(value->second)), sheet.separator);
    done = start + cell.size();
  }
  changed += text.substr(done);
  return changed;
}

/// How a number such as 1,209 is read depends on the others, so the whole table is read back.
void check_read_back(const std::string& changed, const MeasurementTable& old, const NewValues& values) {
  std::vector<Measurement> wanted = old.rows;
  for (Measurement& row : wanted) {
    if (const auto value = values.find(row.where.line); value != values.end()) row.value = value->second;
  }
  if (measurements_csv(parse_sheet(changed, old.name).table.rows) != measurements_csv(wanted)) {
    throw InputError(
        {old.name},
        "not updated, as the new values would change how others are read; write them all with one "
        "decimal mark and no thousands marks");
  }
}

}  // namespace

TableUpdate::TableUpdate(const MeasurementTable& table)
    : path_(table.name), bytes_(bytes_to_update(table)), output_(path_) {}

std::size_t TableUpdate::accept(const CheckResult& result) {
  NewValues values;
  for (const CheckedRow& row : result.rows) {
    if (!row.pass && !row.measurement.limit) values[row.measurement.where.line] = row.predicted;
  }
  if (values.empty()) return 0;

  const std::string encoding = encoding_of(bytes_);
  const std::string text = to_utf8(bytes_, encoding);
  const MeasurementSheet sheet = parse_sheet(text, path_);
  const std::string changed = with_new_values(text, sheet, values);
  check_read_back(changed, sheet.table, values);
  output_.write(from_utf8(changed, encoding));
  if (read_small_file(path_) != bytes_)
    throw InputError({path_}, "not updated, as it was changed while the check ran; run it again");
  output_.commit();
  return values.size();
}

}  // namespace hcasim

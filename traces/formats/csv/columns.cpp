#include "traces/formats/csv/columns.hpp"

#include <fmt/core.h>

#include <array>

#include "base/text.hpp"
#include "traces/formats/common/row.hpp"
#include "traces/input/line_reader.hpp"

namespace hcasim::traces {
namespace {

struct CsvRole {
  enum class Unit : std::uint8_t { none, time, size };

  std::string_view key;
  std::optional<CsvColumn> CsvColumns::* column;
  Unit unit;
  std::string_view usual_names;  ///< The likeliest first.
};

constexpr std::array<CsvRole, 10> csv_roles{{
    {"time", &CsvColumns::time, CsvRole::Unit::time,
     "timestamp time ts starttime start issuetime submittime arrivaltime arrival datetime dateandtime "
     "timeofday eventtime reltime t"},
    {"op", &CsvColumns::op, CsvRole::Unit::none,
     "op operation opcode optype rw readwrite rwbs direction iotype requesttype iswrite isread type dir "
     "action kind cmd"},
    {"size", &CsvColumns::size, CsvRole::Unit::size,
     "size iosize requestsize reqsize transfersize messagesize msgsize length len bytes nbytes numbytes "
     "bytecount "
     "sectors nsectors numsectors nrsectors sectorcount blocksize bs"},
    {"device", &CsvColumns::device, CsvRole::Unit::none,
     "stream streamid device deviceid dev devid disk diskid disknumber volume volumeid lun asu thread "
     "threadid tid "
     "file filename"},
    {"process", &CsvColumns::process, CsvRole::Unit::none, "pid processid process"},
    {"rank", &CsvColumns::rank, CsvRole::Unit::none, "rank"},
    // A plain "address" is more often a place on a disk.
    {"address", &CsvColumns::address, CsvRole::Unit::none,
     "bufferaddress bufaddr buffer buf vaddr virtualaddress"},
    {"duration", &CsvColumns::duration, CsvRole::Unit::time, "duration latency responsetime"},
    {"date", &CsvColumns::date, CsvRole::Unit::none, "date startdate day"},
    {"command", &CsvColumns::command, CsvRole::Unit::none, "comm processname"},
}};
constexpr const CsvRole& op_role = csv_roles[1];
constexpr const CsvRole& size_role = csv_roles[2];

bool is_unit_of(const CsvRole& role, std::string_view unit) {
  return (role.unit == CsvRole::Unit::time && to_time_unit(unit)) ||
         (role.unit == CsvRole::Unit::size && to_size_unit(unit));
}

/// The unit in a column's name: its last word, or "sectors" anywhere.
std::string unit_in_name(const CsvRole& role, std::string_view name) {
  if (role.unit == CsvRole::Unit::size && contains(name, "sector")) return "sectors";
  while (name.ends_with(')') || name.ends_with(']')) name.remove_suffix(1);
  const std::size_t mark = name.find_last_of(" _([/-.");
  const std::string_view last = mark == std::string_view::npos ? "" : name.substr(mark + 1);
  return is_unit_of(role, last) ? std::string(last) : "";
}

/// The columns that have one of the role's usual names, perhaps with a unit, the likeliest first.
std::vector<CsvColumn> usual_columns(const CsvRole& role, const Row& header) {
  std::vector<CsvColumn> found;
  std::vector<std::string> plain_names;
  plain_names.reserve(header.size());
  for (std::size_t i = 0; i < header.size(); ++i) plain_names.push_back(plain_name(header[i]));
  for (std::string_view names = role.usual_names; !names.empty();) {
    const std::string_view usual = take_word(names);
    for (std::size_t i = 0; i < header.size(); ++i) {
      if (!plain_names[i].starts_with(usual)) continue;
      std::string_view unit = std::string_view(plain_names[i]).substr(usual.size());
      if (unit.starts_with("in") && unit.size() > 2) unit.remove_prefix(2);
      if (!unit.empty() && !is_unit_of(role, unit)) continue;
      found.push_back(
          {i, std::string(header[i]), unit.empty() ? unit_in_name(role, header[i]) : std::string(unit)});
      plain_names[i].clear();
    }
  }
  return found;
}

std::string listed_columns(const Row& header) {
  constexpr std::size_t most_listed = 30;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(header.size(), most_listed); ++i) names.push_back(quote(header[i]));
  return names.empty() ? "the file has no header, so give numbers" : "the columns are " + join(names, ", ");
}

/// From "NAME", "NUMBER" or either with ":UNIT".
CsvColumn mapped_column(const CsvRole& role, std::string_view value, const Row& header) {
  std::string_view name = value;
  std::string_view unit;
  const auto named = [&](std::string_view wanted) -> std::optional<std::size_t> {
    for (std::size_t i = 0; i < header.size(); ++i) {
      if (!plain_name(wanted).empty() && plain_name(header[i]) == plain_name(wanted)) return i;
    }
    return std::nullopt;
  };
  if (const std::size_t colon = value.rfind(':'); colon != std::string_view::npos) {
    name = value.substr(0, colon);
    unit = value.substr(colon + 1);
    if (!is_unit_of(role, unit)) {
      throw InputError({"--columns"}, unit,
                       "s, ms, us or ns for a time; bytes, sectors, KiB or MiB for a size");
    }
  }
  std::optional<std::size_t> index = named(name);
  const std::uint64_t number = to_integer(name).value_or(0);
  if (!index && number > 0 && (header.size() == 0 || number <= header.size())) index = number - 1;
  if (!index)
    throw InputError({"--columns"}, fmt::format("no column {}; {}", quote(name), listed_columns(header)));
  return {*index, std::string(name), unit.empty() ? unit_in_name(role, header[*index]) : std::string(unit)};
}

void apply_mapping(std::string_view entry, const Row& header, CsvColumns& columns) {
  std::string_view value = entry;
  std::string key = lower_case(stripped(take_until(value, '=')));
  value = stripped(value);
  if (value.empty())
    throw InputError({"--columns"}, entry, "ROLE=COLUMN or ROLE=COLUMN:UNIT, such as time=ts:us");
  if (key == "direction") key = "op";
  if (key == "stream") key = "device";
  std::vector<std::string> keys{"read", "write", "other", "all", "dates"};
  for (const CsvRole& role : csv_roles) {
    keys.emplace_back(role.key);
    if (key == role.key) columns.*role.column = mapped_column(role, value, header);
  }
  if (key == "read") columns.read_values = split(lower_case(value), '|');
  if (key == "write") columns.write_values = split(lower_case(value), '|');
  if (key == "other") columns.other_values = split(lower_case(value), '|');
  if (key == "dates") {
    if (!is_one_of(value, {"dmy", "mdy"})) throw InputError({"--columns"}, entry, "dates=dmy or dates=mdy");
    columns.date_order = is(value, "dmy") ? DateOrder::day_first : DateOrder::month_first;
  }
  if (key == "all") {
    columns.all = to_direction(value);
    if (!columns.all) throw InputError({"--columns"}, entry, "all=read or all=write");
  }
  if (std::find(keys.begin(), keys.end(), key) == keys.end())
    throw InputError({"--columns"}, unknown_name("role", key, keys));
}

void apply_mappings(std::string_view mapping, const Row& header, CsvColumns& columns) {
  for (const std::string& entry : split(mapping, ',')) {
    if (!entry.empty()) apply_mapping(entry, header, columns);
  }
}

/// "ms" from "ms", "(ms)" or "[ms]".
std::string_view without_brackets(std::string_view cell) {
  const bool bracketed = cell.size() >= 2 && (cell.starts_with('(') || cell.starts_with('['));
  return bracketed ? stripped(cell.substr(1, cell.size() - 2)) : cell;
}

/// Whether `row` gives units to the names above it, and blanks or dashes to those that have none. A second
/// header would have the direction's name.
bool is_row_of_units(const Row& row) {
  bool has_unit_or_gap = false;
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (to_direction(row[i]) || (!row[i].empty() && is_digit(row[i].front()))) return false;
    const std::string_view unit = without_brackets(row[i]);
    has_unit_or_gap =
        has_unit_or_gap || unit.empty() || unit == "-" || to_time_unit(unit) || to_size_unit(unit);
  }
  return has_unit_or_gap && usual_columns(op_role, row).empty();
}

void take_units(const CsvHeader& header, CsvColumns& columns) {
  Row units;
  units.split(header.units, header.separator);
  for (const CsvRole& role : csv_roles) {
    std::optional<CsvColumn>& column = columns.*role.column;
    if (!column || !column->unit.empty()) continue;
    const std::string_view unit = without_brackets(units[column->index]);
    if (is_unit_of(role, unit)) column->unit = unit;
  }
}

void warn_of_unused_columns(Sink& sink, const Row& names, const CsvColumns& columns) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (has_role(columns, i)) continue;
    const std::string name = plain_name(names[i]);
    if (is_one_of(name, {"count", "ios", "repeat", "repeats"}))
      sink.warn(fmt::format("each row is one I/O; the column {} does not repeat it", quote(names[i])));
    if (!columns.time && !columns.date && (contains(name, "time") || begins(name, "date")))
      sink.warn(
          fmt::format("the I/Os are given no times; --columns time=NAME takes them from a column such as {}",
                      quote(names[i])));
  }
}

bool has_number(const Row& row) {
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (row.has_number(i)) return true;
  }
  return false;
}

bool names_size_column(const Row& row, const std::string& mapping) {
  const std::string mapped = plain_name(before(before(after(mapping, "size=").value_or(""), ','), ':'));
  for (std::size_t i = 0; i < row.size() && !mapped.empty(); ++i) {
    if (plain_name(row[i]) == mapped) return true;
  }
  return !usual_columns(size_role, row).empty();
}

}  // namespace

bool has_role(const CsvColumns& columns, std::size_t index) {
  return std::any_of(csv_roles.begin(), csv_roles.end(), [&](const CsvRole& role) {
    const std::optional<CsvColumn>& taken = columns.*role.column;
    return taken && taken->index == index;
  });
}

std::optional<CsvHeader> find_csv_header(const TraceFile& file, const std::string& mapping) {
  constexpr std::uint64_t lines_searched = 200;
  std::optional<CsvHeader> candidate;
  std::size_t cells = 0;
  bool named = false;
  LineReader lines(file);
  for (std::string_view line; lines.number() < lines_searched && lines.next(line);) {
    const char separator = candidate && named ? candidate->separator : guess_separator(line);
    lines.complete_row(line, separator == ' ' ? ',' : separator);
    const bool comment = stripped(line).starts_with('#');
    if (comment) line = stripped(line).substr(1);
    if (plain_name(line).empty() && !contains(line, "-")) continue;
    const Row row(line);
    if (!comment && candidate) {
      // A header is the names above the first row of as many cells.
      Row below;
      below.split(line, candidate->separator);
      if (named && candidate->units_line == 0 && below.size() >= cells && is_row_of_units(below)) {
        candidate->units_line = lines.number();
        candidate->units = line;
        continue;
      }
      if (has_number(below) && below.size() >= cells && (named || below.filled_size() <= cells))
        return candidate;
    }
    if (has_number(row) || row.filled_size() < 2 || plain_name(line).empty()) continue;
    const bool doubtful = comment || row.separator() == ' ';
    const bool has_size = names_size_column(row, mapping);
    const bool outranked = named && !has_size && row.filled_size() <= cells;
    if (outranked || (doubtful && (!has_size || (named && !candidate->doubtful)))) continue;
    candidate = {lines.number(), std::string(line), row.separator(), doubtful};
    cells = row.filled_size();
    named = has_size;
  }
  return named && !candidate->doubtful ? candidate : std::nullopt;
}

CsvColumns resolve_csv_columns(Sink& sink, const std::optional<CsvHeader>& header) {
  Row names;
  if (header) names.split(header->text, header->separator);
  CsvColumns columns;
  apply_mappings(sink.recording().input.columns, names, columns);
  for (const CsvRole& role : csv_roles) {
    if (columns.*role.column) continue;
    std::vector<CsvColumn> usual = usual_columns(role, names);
    std::erase_if(usual, [&](const CsvColumn& column) { return has_role(columns, column.index); });
    if (usual.empty()) continue;
    columns.*role.column = usual[0];
    if (usual.size() > 1 && is_one_of(role.key, {"time", "op", "size"})) {
      sink.warn(fmt::format("{0} is read from column {1}, not {2}; --columns {0}=NAME chooses", role.key,
                            quote(usual[0].name), quote(usual[1].name)));
    }
  }
  if (header) take_units(*header, columns);
  warn_of_unused_columns(sink, names, columns);
  const Location where{sink.file().name, header ? header->line : 0};
  if (!columns.size) {
    throw InputError(where, fmt::format("no column for the size; name it with --columns size=NAME ({})",
                                        listed_columns(names)));
  }
  if (!columns.op && !columns.all) {
    throw InputError(where,
                     fmt::format("no column for the direction; name it with --columns op=NAME, or give "
                                 "all=read or all=write ({})",
                                 listed_columns(names)));
  }
  return columns;
}

CsvColumns map_csv_columns(const TraceInput& input, std::string_view names, std::string_view mapping) {
  Row header;
  header.split(names, ',');
  CsvColumns columns;
  apply_mappings(mapping, header, columns);
  apply_mappings(input.columns, header, columns);
  return columns;
}

}  // namespace hcasim::traces

#include "studies/lab_output/lab_output.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "studies/lab_output/osu.hpp"
#include "studies/lab_output/perftest.hpp"

namespace hcasim {

std::optional<MeasurementTable> parse_lab_output(std::string_view text, const std::string& name) {
  MeasurementTable table{.name = name, .origin = TableOrigin::lab_tool};
  PerftestReader perftest(table);
  OsuReader osu(table);
  LabReader* current = nullptr;
  Location where{name};
  for (const std::string& line : split(text, '\n')) {
    ++where.line;
    if (perftest.starts_run(line, where)) current = &perftest;
    if (osu.starts_run(line, where)) current = &osu;
    if (current != nullptr) {
      current->read(line, where);
    } else if (line.starts_with("#bytes") || line.starts_with("# Size")) {
      throw InputError(
          where,
          "these results have no title above them to say which test they are of; give all of its output");
    }
    check_row_count(table.rows.size(), where);
  }
  if (current == nullptr) return std::nullopt;
  if (!table.rows.empty()) return table;
  throw InputError({name},
                   table.warnings.empty()
                       ? "the benchmark printed no results; if this is a server's output, give the client's"
                       : "no result can be used: " + table.warnings.front());
}

void drop_impossible_settings(MeasurementTable& table, const RowOverrides& overrides) {
  if (table.origin != TableOrigin::lab_tool) return;
  // A fault of the config itself is an error, and not the run's.
  Measurement probe = table.rows.front();
  probe.set.clear();
  load_row_config(probe, overrides);

  std::set<std::string> tried;
  std::set<std::string> impossible;
  for (Measurement& row : table.rows) {
    for (const std::string& setting : row.set) {
      if (!tried.insert(setting).second) continue;
      probe.set = {setting};
      try {
        load_row_config(probe, overrides);
      } catch (const InputError& error) {
        impossible.insert(setting);
        table.warnings.push_back(fmt::format(
            "{}: the run had {}, which is left out, as {} cannot have it ({}); --config names the card",
            row.where.text(), setting, overrides.config_of(row), error.cause()));
      }
    }
    std::erase_if(row.set, [&](const std::string& setting) { return impossible.contains(setting); });
  }
}

}  // namespace hcasim

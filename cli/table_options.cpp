#include "cli/table_options.hpp"

#include "cli/study_options.hpp"
#include "studies/lab_output/lab_output.hpp"

namespace hcasim {

void declare_table_options(OptionSet& options) {
  options.operands(1);
  options.repeatable("only", "COLUMN=A,B", "Only the rows with that config, experiment, mode, use or source");
  options.value("config", "NAME|FILE", "The adapter, in place of the rows' own");
  options.repeatable("set", "KEY=VALUE", "Override a parameter in every row; see 'hcasim list params'");
  options.flag("json", "Print JSON");
  declare_jobs_option(options);
}

MeasurementTable table_from(const Arguments& arguments) {
  MeasurementTable table = read_measurements(arguments.required_operand(
      "a table: a CSV file, the output of perftest or OSU, 'published' or 'later'"));
  for (const std::string& filter : arguments.values("only"))
    keep_matching_rows(table.rows, filter, {"--only"});
  drop_impossible_settings(table, row_overrides_from(arguments));
  return table;
}

RowOverrides row_overrides_from(const Arguments& arguments) {
  return {arguments.value("config"), overrides_from(arguments)};
}

}  // namespace hcasim

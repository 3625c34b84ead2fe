#include "cli/table_options.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/params/config_file.hpp"
#include "base/text.hpp"
#include "cli/study_options.hpp"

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
  MeasurementTable table =
      read_measurements(arguments.required_operand("a table: a CSV file, or 'published'"));
  for (const std::string& filter : arguments.values("only"))
    keep_matching_rows(table.rows, filter, {"--only"});
  return table;
}

RowOverrides row_overrides_from(const Arguments& arguments) {
  return {arguments.value("config"), overrides_from(arguments)};
}

void refuse_output_over(const Arguments& arguments, const std::string& option,
                        std::span<const std::string> inputs) {
  const std::string output = arguments.value(option).value_or("");
  for (const std::string& input : inputs) {
    std::error_code missing;
    if (std::filesystem::is_regular_file(output, missing) &&
        std::filesystem::equivalent(output, input, missing))
      throw InputError({"--" + option},
                       fmt::format("{} is an input too; give the output another name", quote(output)));
  }
}

std::string config_seen_from(const std::string& config, const std::string& holder) {
  namespace fs = std::filesystem;
  const ConfigFile file = read_config_chain(config, ConfigKind::adapter, {"--config"}).back();
  if (file.shipped || fs::path(config).is_absolute()) return file.name;
  if (holder.starts_with("/dev/")) return fs::absolute(config);
  return "./" + fs::proximate(config, fs::absolute(holder).parent_path()).string();
}

void print_table_warnings(std::span<const std::string> warnings) {
  for (const std::string& warning : warnings) fmt::print(stderr, "hcasim: warning: {}\n", warning);
}

}  // namespace hcasim

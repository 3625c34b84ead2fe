#include <fmt/core.h>

#include "base/params/config_file.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/output_options.hpp"
#include "cli/progress_line.hpp"
#include "cli/study_options.hpp"
#include "cli/table_options.hpp"
#include "report/check_output.hpp"

namespace hcasim {
namespace {

void declare_calibrate(OptionSet& options) {
  options.repeatable("fit", "KEY,KEY=LOW:HIGH",
                     "Parameters to fit, each within its config's range or the one given");
  options.value("output,o", "FILE", "The config to write");
  declare_table_options(options);
}

ExitStatus run_calibrate(const Arguments& arguments) {
  const MeasurementTable table = table_from(arguments);
  CalibrationRequest request{.overrides = row_overrides_from(arguments), .jobs = jobs_from(arguments)};
  if (arguments.has("fit")) request.keys = split(join(arguments.values("fit"), ","), ',');
  const std::optional<std::string> path = arguments.value("output");
  if (request.keys.empty() || !path)
    throw InputError({}, "calibrate needs --fit KEY,... and -o FILE; see 'hcasim calibrate --help'");

  check_outputs(arguments, {"output"}, input_files(table, request.overrides));
  OutputFile output(*path);

  ProgressLine progress;
  request.progress = progress.stage("simulations");
  request.on_round = [](unsigned round, double error) {
    print_remark(
        fmt::format("round {}: the fit rows are off by {:.2f}% (root mean square)", round, error * 100));
  };
  const Calibration calibration = calibrate(table, request);
  output.write(calibration_toml(calibration, config_seen_from(calibration.base, *path)));
  output.commit();
  print_warnings(calibration.warnings);
  print_output(arguments.has("json") ? calibration_json(calibration)
                                     : fmt::format("{}\nWrote {}, which extends {}.\n",
                                                   calibration_text(calibration), *path, calibration.base));
  return ExitStatus::done;
}

}  // namespace

Subcommand calibrate_command() {
  return {"calibrate",
          8,
          "TABLE|published|later --fit KEY,... -o FILE [OPTIONS]",
          "Fit parameters to a measurement table, and write them as a config",
          "hcasim calibrate lab.csv --fit firmware.SYNC_TPT.base,firmware.WRITE_MTT.per_entry -o lab.toml",
          declare_calibrate,
          run_calibrate};
}

}  // namespace hcasim

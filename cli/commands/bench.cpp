#include "studies/bench.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/params/config_file.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/output_options.hpp"
#include "cli/progress_line.hpp"
#include "cli/study_options.hpp"
#include "report/check_output.hpp"
#include "studies/comparison.hpp"
#include "studies/measurement_cells.hpp"

namespace hcasim {
namespace {

void declare_bench(OptionSet& options) {
  options.operands(1000);
  options.value("csv", "FILE", "Write a measurement table, for check and calibrate; - for standard output");
  options.value("size", "SIZE,...",
                "Sizes of the region, message or record (default: a range for each experiment)");
  options.value(
      "depth", "N,...",
      "RDMAs in flight beside a timed call, 0 for idle; for a rate, its own I/Os in flight or callers");
  options.value("modes", "A,B", "Modes for nfs_read, nfs_write and sdp_send");
  options.value("statistic", "S,...",
                "Of mean, p50, p99 and p99.9 (default: mean, or the first three if a command's cost has a "
                "random tail)");
  declare_config_options(options, /*several_configs=*/true);
  options.flag("json", "Print JSON");
  declare_jobs_option(options);
}

template <typename Parse>
auto bench_list(const Arguments& arguments, const std::string& option, Parse parse) {
  const Location where{"--" + option};
  std::vector<decltype(parse("", where))> values;
  if (const std::optional<std::string> given = arguments.value(option)) {
    for (const std::string& text : split(*given, ',')) values.push_back(parse(text, where));
  }
  return values;
}

BenchRequest bench_request_from(const Arguments& arguments) {
  BenchRequest request{.set = overrides_from(arguments),
                       .sizes = bench_list(arguments, "size", parse_trial_size),
                       .depths = bench_list(arguments, "depth", parse_trial_depth),
                       .modes = bench_list(arguments, "modes", parse_trial_mode),
                       .statistics = bench_list(arguments, "statistic", parse_statistic)};
  if (const std::optional<std::string> given = arguments.value("config")) {
    std::error_code missing;
    const bool is_one_file = std::filesystem::exists(*given, missing);  // Its name may have a comma.
    request.configs = is_one_file ? std::vector{*given} : parse_config_names(*given, {"--config"});
  }
  for (const std::string& operand : arguments.operands()) {
    for (const std::string& name : split(operand, ','))
      request.experiments.push_back(&find_experiment(name, {}));
  }
  return request;
}

ExitStatus run_bench_command(const Arguments& arguments) {
  const unsigned jobs = jobs_from(arguments);
  const BenchRequest request = bench_request_from(arguments);
  const std::optional<std::string> path = arguments.value("csv");
  if (path == "-" && arguments.has("json")) throw InputError({"--csv"}, "standard output is taken by --json");
  std::vector<std::string> inputs;
  for (const std::string& config : request.configs) {
    const std::vector<std::string> chain = config_files_of(config, ConfigKind::adapter, {"--config"});
    inputs.insert(inputs.end(), chain.begin(), chain.end());
  }
  check_outputs(arguments, {"csv"}, inputs);
  std::optional<OutputFile> csv = path == "-" ? std::nullopt : open_output(arguments, "csv");
  if (csv && holds_hand_edits(csv->path())) {
    print_warnings(
        std::vector{fmt::format("{0} has edits of your own, which will be lost when bench replaces it; "
                                "'hcasim check {0} --update' renews its values and keeps them",
                                csv->path())});
  }

  ProgressLine progress;
  const std::vector<Measurement> rows = run_bench(request, jobs, progress.stage("simulations"));
  if (csv) {
    csv->write(measurements_csv(as_saved_in(csv->path(), rows)));
    csv->commit();
  }
  print_output(path == "-"             ? measurements_csv(rows)
               : arguments.has("json") ? bench_json(rows)
                                       : bench_text(rows));
  return ExitStatus::done;
}

}  // namespace

Subcommand bench_command() {
  return {"bench",
          6,
          "[EXPERIMENT...] [OPTIONS]",
          "Time each firmware command and verb, and the data path, idle and under load",
          "hcasim bench SYNC_TPT reg_phys_mr write_bw --config arbel --csv baseline.csv",
          declare_bench,
          run_bench_command};
}

}  // namespace hcasim

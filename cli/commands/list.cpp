#include "cli/command.hpp"
#include "cli/console.hpp"
#include "cli/study_options.hpp"
#include "report/listings.hpp"

namespace hcasim {
namespace {

void declare_list(OptionSet& options) {
  options.operands(1);
  declare_config_options(options);
  options.value("workload", "PRESET|FILE", "Whose parameters to show (default: nfs)");
  options.flag("json", "Print JSON; for params, with ranges, limits and sources");
  options.flag("markdown", "Print a Markdown table, with the same columns as JSON");
}

ExitStatus run_list(const Arguments& arguments) {
  const std::string& topic =
      arguments.required_operand("one of modes, configs, workloads, formats, params, metrics or experiments");
  const Config config = load_config({.adapter = arguments.value("config").value_or("tavor"),
                                     .workload = arguments.value("workload").value_or("nfs"),
                                     .overrides = overrides_from(arguments),
                                     .workload_origin = {"--workload"}});
  const Listing listing = make_listing(topic, config);
  const auto render = arguments.has("markdown") ? listing_markdown : listing_text;
  print_output(arguments.has("json") ? listing_json(listing) : render(listing));
  return ExitStatus::done;
}

}  // namespace

Subcommand list_command() {
  return {"list",
          99,
          "modes|configs|workloads|formats|params|metrics|experiments [OPTIONS]",
          "Show what there is",
          "hcasim list params --config arbel",
          declare_list,
          run_list};
}

}  // namespace hcasim

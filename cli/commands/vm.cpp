#include <fmt/format.h>

#include "base/params/config_file.hpp"
#include "base/quantity.hpp"
#include "bridges/launch.hpp"
#include "bridges/vm/run_guests.hpp"
#include "cli/command.hpp"
#include "cli/output_options.hpp"
#include "cli/study_options.hpp"
#include "cli/timeline_options.hpp"

namespace hcasim {
namespace {

void declare_vm(OptionSet& options) {
  options.operands(SIZE_MAX);
  options.value("nodes", "N", "How many guests to boot; 2 by default");
  declare_config_options(options);
  declare_timeline_options(options);
  options.value("kernel", "PATH",
                "In place of Debian's kernel: a vmlinuz, a .deb, a folder that holds one, or an ib_mthca.ko");
  options.value("timeout", "TIME",
                "How long the command may take, on the guests' clock or the wall's; 300s by default");
}

ExitStatus run_vm(const Arguments& arguments) {
  arguments.required_operand("a command, after --");
  std::vector<std::string> inputs =
      config_files_of(arguments.value("config").value_or("tavor"), ConfigKind::adapter, {"--config"});
  inputs.insert(inputs.end(), arguments.operands().begin(), arguments.operands().end());
  check_output_names(arguments, {"timeline"}, inputs);

  const vm::Outcome outcome =
      vm::run_guests({.config = config_from(arguments),
                      .nodes = arguments.count("nodes", vm::max_guests).value_or(2),
                      .command = arguments.operands(),
                      .kernel = arguments.value("kernel"),
                      .timeout = parse_time(arguments.value("timeout").value_or("300s"), {"--timeout"}),
                      .timeline = timeline_request_from(arguments)});
  fmt::print(stderr, "{}", outcome.account);
  end_like({.status = outcome.status});
}

}  // namespace

Subcommand vm_command() {
  return {.name = "vm",
          .rank = 140,
          .usage = "[OPTIONS] -- COMMAND...",
          .summary = "Run a command in Linux guests, whose own driver drives the simulated adapters",
          .example =
              "hcasim vm -- sh -c 'if [ $HCASIM_NODE = 0 ]; then ib_write_lat; else sleep 1; ib_write_lat "
              "node0; fi'",
          .declare = declare_vm,
          .run = run_vm};
}

}  // namespace hcasim

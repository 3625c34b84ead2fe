#include <fmt/core.h>

#include "base/params/config_file.hpp"
#include "bridges/exec/server/server.hpp"
#include "cli/command.hpp"
#include "cli/output_options.hpp"
#include "cli/study_options.hpp"
#include "cli/timeline_options.hpp"

namespace hcasim {
namespace {

void declare_exec(OptionSet& options) {
  options.operands(SIZE_MAX);
  options.value("nodes", "N", "How many adapters; 2 by default, and any other number hang on a switch");
  declare_config_options(options);
  declare_timeline_options(options);
  options.value("record", "FILE", "Save the run as a native trace, which compare can replay");
}

#ifdef HCASIM_WITH_EXEC

Ending execute(const Arguments& arguments) {
  arguments.required_operand("a command, after --");
  std::vector<std::string> inputs =
      config_files_of(arguments.value("config").value_or("tavor"), ConfigKind::adapter, {"--config"});
  inputs.insert(inputs.end(), arguments.operands().begin(), arguments.operands().end());
  check_output_names(arguments, {"timeline", "record"}, inputs);
  const exec::Outcome outcome = exec::serve({.config = config_from(arguments),
                                             .command = arguments.operands(),
                                             .nodes = arguments.count("nodes", exec::max_nodes).value_or(2),
                                             .timeline = timeline_request_from(arguments),
                                             .trace_path = arguments.value("record")});
  fmt::print(stderr, "{}", outcome.report);
  return outcome.ending;
}

#else

Ending execute(const Arguments& /*arguments*/) {
  throw InputError({"exec"},
                   "this command was left out of the build; install libibverbs-dev and build hcasim again");
}

#endif

ExitStatus run_exec(const Arguments& arguments) { end_like(execute(arguments)); }

}  // namespace

Subcommand exec_command() {
  return {.name = "exec",
          .rank = 130,
          .usage = "[OPTIONS] -- COMMAND...",
          .summary = "Run real verbs programs on simulated adapters: mthca0, mthca1 and so on",
          .example =
              "hcasim exec -- sh -c 'ibv_rc_pingpong -d mthca0 -c & sleep 1; ibv_rc_pingpong -d mthca1 -c "
              "localhost; wait'",
          .declare = declare_exec,
          .run = run_exec};
}

}  // namespace hcasim

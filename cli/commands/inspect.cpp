#include <fmt/core.h>

#include "cli/command.hpp"
#include "cli/trace_options.hpp"
#include "report/trace_output.hpp"

namespace hcasim {
namespace {

void declare_inspect(OptionSet& options) {
  options.operands(1);
  options.flag("json", "Print JSON alone on standard output");
  declare_trace_options(options);
  declare_io_limit(options);
}

ExitStatus run_inspect(const Arguments& arguments) {
  const TraceInput input = limited_trace_input(arguments);
  const TraceSummary summary = summarize_trace(input);
  print_trace_warnings(summary);
  fmt::print("{}", arguments.has("json") ? trace_json(input.name, summary) : trace_text(input.name, summary));
  return ExitStatus::done;
}

}  // namespace

Subcommand inspect_command() {
  return {.name = "inspect",
          .rank = 40,
          .usage = "FILE [OPTIONS]",
          .summary = "Show what a recorded workload holds",
          .example = "hcasim inspect traces/samples/fio-mixed.iolog",
          .declare = declare_inspect,
          .run = run_inspect};
}

}  // namespace hcasim

#include <fmt/core.h>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "cli/trace_options.hpp"
#include "traces/conversion.hpp"

namespace hcasim {
namespace {

void declare_convert(OptionSet& options) {
  options.operands(1);
  options.value("output,o", "FILE", "The native trace to write; - for standard output");
  declare_trace_options(options);
  declare_io_limit(options);
}

ExitStatus run_convert(const Arguments& arguments) {
  const std::string& source = arguments.required_operand("a trace");
  const std::optional<std::string> target = arguments.value("output");
  if (!target) throw InputError({"convert"}, "name the file to write with -o FILE");
  Conversion conversion(source, *target);
  const TraceSummary summary = conversion.write(limited_trace_input(arguments));
  print_trace_warnings(summary);
  fmt::print(stderr, "Wrote {} I/Os from {} to {}\n", summary.ios(), summary.format, conversion.path());
  return ExitStatus::done;
}

}  // namespace

Subcommand convert_command() {
  return {.name = "convert",
          .rank = 50,
          .usage = "FILE -o FILE [OPTIONS]",
          .summary = "Write a recorded workload in the native format",
          .example = "hcasim convert sda.blktrace.0 --from 10s --to 20s -o sda.trace",
          .declare = declare_convert,
          .run = run_convert};
}

}  // namespace hcasim

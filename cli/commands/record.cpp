#include <fmt/core.h>

#include "base/error.hpp"
#include "bridges/record/record_program.hpp"
#include "cli/command.hpp"

namespace hcasim {
namespace {

void declare_record(OptionSet& options) {
  options.operands(SIZE_MAX);
  options.value("output,o", "FILE", "The native trace to write");
}

void print_record_news(const std::string& line) { fmt::print(stderr, "hcasim record: {}\n", line); }

ExitStatus run_record(const Arguments& arguments) {
  arguments.required_operand("a command after --");
  const std::optional<std::string> path = arguments.value("output");
  if (!path || *path == "-") {
    throw InputError({"record"}, "name the file to write with -o FILE; standard output is the command's");
  }
  end_like(record_program(arguments.operands(), *path, print_record_news));
}

}  // namespace

Subcommand record_command() {
  return {.name = "record",
          .rank = 100,
          .usage = "-o FILE -- COMMAND...",
          .summary = "Record a real MPI or verbs program as a workload",
          .example = "hcasim record -o app.trace -- mpirun -np 2 ./app",
          .declare = declare_record,
          .run = run_record};
}

}  // namespace hcasim

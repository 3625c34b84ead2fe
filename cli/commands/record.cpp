#include <fmt/core.h>

#include "base/error.hpp"
#include "bridges/record/recording.hpp"
#include "cli/command.hpp"

namespace hcasim {
namespace {

void declare_record(OptionSet& options) {
  options.operands(SIZE_MAX);
  options.value("output,o", "FILE", "The native trace to write");
}

void print_recorded(const RecordingSummary& summary, const std::string& path) {
  fmt::print(stderr,
             "hcasim record: wrote {} (processes: {}, I/Os: {}, registrations: {}, binds: {}, address-space "
             "changes: {})\n",
             path, summary.processes, summary.ios, summary.registrations, summary.binds,
             summary.address_space_changes);
}

Ending record_to(const std::string& path, const std::vector<std::string>& command) {
  OutputFile file(path);
  const Recording recording;
  Launch launch{.command = command};
  recording.attach(launch);
  for (const std::string& library : unrecorded_libraries()) {
    fmt::print(stderr, "hcasim record: this build does not see calls of {}\n", library);
  }
  // It stays in scope, so that a second Ctrl-C does not interrupt the writing.
  ChildProcess child(launch);
  const Ending ending = child.wait();

  const RecordingSummary summary = recording.write(file, command);
  if (!summary.is_empty()) {
    file.commit();
    print_recorded(summary, path);
  } else {
    fmt::print(stderr,
               "hcasim record: {} was not written: the command made no MPI point-to-point call and used no "
               "verbs, or it is linked statically\n",
               path);
  }
  for (const std::string& remark : summary.remarks) fmt::print(stderr, "hcasim record: {}\n", remark);
  return ending;
}

ExitStatus run_record(const Arguments& arguments) {
  arguments.required_operand("a command after --");
  const std::optional<std::string> path = arguments.value("output");
  if (!path || *path == "-") {
    throw InputError({"record"}, "name the file to write with -o FILE; standard output is the command's");
  }
  end_like(record_to(*path, arguments.operands()));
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

#include "bridges/record/record_program.hpp"

#include <fmt/core.h>

#include "bridges/record/recording.hpp"

namespace hcasim {

Ending record_program(const std::vector<std::string>& command, const std::string& path,
                      const std::function<void(const std::string&)>& tell) {
  OutputFile file(path);
  const Recording recording;
  Launch launch{.command = command};
  recording.attach(launch);
  for (const std::string& library : unrecorded_libraries())
    tell("this build does not see calls of " + library);
  // It stays in scope, so that a second Ctrl-C does not interrupt the writing.
  ChildProcess child(launch);
  const Ending ending = child.wait();

  const RecordingSummary summary = recording.write(file, command);
  if (summary.is_empty()) {
    tell(path +
         " was not written: the command sent nothing through MPI or verbs, or it is linked "
         "statically");
  } else {
    file.commit();
    tell(fmt::format(
        "wrote {} (processes: {}, I/Os: {}, registrations: {}, binds: {}, address-space changes: {})", path,
        summary.processes, summary.ios, summary.registrations, summary.binds, summary.address_space_changes));
  }
  for (const std::string& remark : summary.remarks) tell(remark);
  return ending;
}

}  // namespace hcasim

#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/output_file.hpp"
#include "bridges/launch.hpp"
#include "traces/temporary.hpp"

namespace hcasim {

struct RecordingSummary {
  std::uint64_t processes = 0;
  std::uint64_t ios = 0;
  std::uint64_t collectives_and_empty_messages = 0;
  std::uint64_t registrations = 0;
  std::uint64_t binds = 0;
  std::uint64_t address_space_changes = 0;
  /// What the trace leaves out or simplifies. It holds them as notes too.
  std::vector<std::string> remarks;

  bool is_empty() const { return ios + collectives_and_empty_messages + registrations == 0; }
};

/// The logs of one command, in a private folder under TMPDIR that goes with this object.
class Recording {
 public:
  /// Throws InputError if the recording library is missing, or the folder cannot be made.
  Recording();

  void attach(Launch& launch) const;
  /// Writes what has been logged in the native format. The caller commits the file. Throws InputError
  /// if there was no room to log anything.
  RecordingSummary write(OutputFile& file, std::span<const std::string> command) const;

 private:
  std::string library_;
  PrivateFolder folder_{"record"};
};

/// Which libraries' calls this build cannot see, each with what to install.
std::vector<std::string> unrecorded_libraries();

}  // namespace hcasim

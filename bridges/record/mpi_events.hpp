#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "bridges/record/event_queue.hpp"

namespace hcasim::record {

/// Follows a process's MPI requests.
class MpiEvents {
 public:
  /// A receive's size is known only at its wait. `received` has it for each nonblocking receive, in order:
  /// one pass over the log fills it in, and the next uses it.
  MpiEvents(EventQueue& events, std::vector<std::uint64_t>& received)
      : events_(events), received_(received) {}

  void translate(const LogEntry& entry);
  std::uint64_t scattered_messages() const { return scattered_; }

 private:
  struct OpenRequest {
    std::uint64_t tag = 0;  ///< 0 if it moves nothing.
    std::uint64_t room = 0;
    std::optional<std::size_t> receive;
  };

  void begin(const LogEntry& entry, const LogEntry& message);
  void start(const LogEntry& entry);
  void end(const LogEntry& entry);

  EventQueue& events_;
  std::vector<std::uint64_t>& received_;
  std::size_t receives_ = 0;
  /// Sends that complete at once may all get the same handle.
  std::multimap<std::uint64_t, OpenRequest> open_;
  std::unordered_map<std::uint64_t, LogEntry> persistent_;
  std::uint64_t scattered_ = 0;
};

}  // namespace hcasim::record

#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "bridges/record/event_queue.hpp"
#include "bridges/record/mpi_communicators.hpp"

namespace hcasim::record {

/// What a nonblocking receive got, which only its wait tells.
struct Arrival {
  std::uint64_t size = 0;
  std::uint32_t source = no_peer;
  std::uint32_t tag = 0;
};

/// How often the trace cannot hold a call as it was.
struct MpiShortfalls {
  std::uint64_t scattered_messages = 0;
  std::uint64_t messages_without_peer = 0;
  std::uint64_t freed_receives = 0;
  std::uint64_t unknown_collectives = 0;
  std::uint64_t shortened_collectives = 0;
};

/// Follows a process's MPI requests and communicators.
class MpiEvents {
 public:
  /// `arrivals` has one for each nonblocking receive, in order: one pass over the log fills them in, and the
  /// next uses them.
  MpiEvents(EventQueue& events, std::vector<Arrival>& arrivals) : events_(events), arrivals_(arrivals) {}

  void translate(const LogEntry& entry);
  const MpiShortfalls& shortfalls() const { return shortfalls_; }

 private:
  /// A communicator may be freed while its requests go on.
  struct Message {
    LogEntry entry;
    std::shared_ptr<const Communicator> communicator;
  };
  struct OpenRequest {
    std::uint64_t tag = 0;  ///< 0 if there is nothing to wait for.
    std::uint64_t room = 0;
    std::optional<std::size_t> receive;
  };

  Message message_of(const LogEntry& entry) const { return {entry, communicators_.find(entry.on.queue)}; }
  /// At the time of `entry`. Returns the tag to wait for, or 0.
  std::uint64_t add_message(const LogEntry& entry, const Message& message, bool async);
  void add_collective(const LogEntry& entry);
  void begin(const LogEntry& entry, Message message);
  void start(const LogEntry& entry);
  void end(const LogEntry& entry);

  EventQueue& events_;
  std::vector<Arrival>& arrivals_;
  std::size_t receives_ = 0;
  LoggedCommunicators communicators_;
  std::vector<std::uint64_t> list_;  ///< For the next collective or communicator.
  /// Sends that complete at once may all get the same handle.
  std::multimap<std::uint64_t, OpenRequest> open_;
  std::unordered_map<std::uint64_t, Message> persistent_;
  MpiShortfalls shortfalls_;
};

}  // namespace hcasim::record

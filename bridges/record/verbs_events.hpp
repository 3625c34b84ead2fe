#pragma once

#include <map>
#include <unordered_map>
#include <vector>

#include "bridges/record/event_queue.hpp"

namespace hcasim::record {

/// Follows a process's regions, windows and work queues.
class VerbsEvents {
 public:
  explicit VerbsEvents(EventQueue& events) : events_(events) {}

  void translate(const LogEntry& entry);
  std::uint64_t failed_work() const { return failed_; }

 private:
  struct Region {
    std::uint64_t tag = 0;
    Access rights = Access::local_read;
  };
  struct BoundWindow {
    std::uint64_t tag = 0;
    std::optional<std::uint32_t> key;  ///< Set while it is bound.
  };
  struct PostedSend {
    std::uint64_t id = 0;
    std::uint64_t tag = 0;
    bool signalled = false;
    bool moves_data = false;
  };
  struct WorkQueues {
    std::deque<PostedSend> sends;
    std::size_t signalled_sends = 0;
    bool send_continues = false;
    /// Scatter entries by work request ID, each ID's in order of posting.
    std::multimap<std::uint64_t, LogEntry> receives;
  };

  void reg(const LogEntry& entry, Access rights);
  Access dereg(const LogEntry& entry);
  void bind(const LogEntry& entry);
  void unbind(const LogEntry& entry, BoundWindow& window);
  void post_send(const LogEntry& entry);
  void complete_receive(const LogEntry& entry);
  /// These return whether the completion belongs to something that was posted there.
  bool complete_send(const LogEntry& entry);
  bool complete_receive(const LogEntry& entry, WorkQueues& queues);

  EventQueue& events_;
  std::unordered_map<std::uint64_t, Region> regions_;
  std::unordered_map<std::uint64_t, BoundWindow> windows_;
  std::unordered_map<std::uint32_t, std::uint64_t> windows_by_key_;
  std::unordered_map<std::uint64_t, WorkQueues> queues_;
  std::uint64_t failed_ = 0;
};

}  // namespace hcasim::record

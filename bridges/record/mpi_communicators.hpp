#pragma once

#include <map>
#include <memory>
#include <span>
#include <unordered_map>

#include "bridges/record/log_entry.hpp"
#include "traces/mpi/communicator.hpp"

namespace hcasim::record {

/// A process's communicators, by their handles.
class LoggedCommunicators {
 public:
  /// From the `rank` entry.
  void begin(const LogEntry& entry);
  /// From a `communicator` entry and its list.
  void define(const LogEntry& entry, std::span<const std::uint64_t> ranks);
  /// A message that was probed for stands for its communicator until it is received.
  void alias(std::uint64_t handle, std::uint64_t communicator) { handles_[handle] = find(communicator); }
  void forget(std::uint64_t handle) { handles_.erase(handle); }
  /// Null if it is unknown.
  std::shared_ptr<const Communicator> find(std::uint64_t handle) const;

 private:
  std::unordered_map<std::uint64_t, std::shared_ptr<const Communicator>> handles_;
  /// How many have been made, by their parent's id and the hash of their members.
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::uint64_t> made_;
};

}  // namespace hcasim::record

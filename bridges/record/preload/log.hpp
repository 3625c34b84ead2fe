#pragma once

#include <cstdint>

#include "bridges/record/log_entry.hpp"
#include "bridges/record/preload/symbols.hpp"

namespace hcasim::record {

enum class Layer : std::uint8_t { memory = 1, verbs = 2, mpi = 4 };

/// Times one call of the program, and logs what it did. Nothing here allocates, locks or changes errno.
///
/// A call may run inside another, as when MPI_Send registers memory. It then takes the outer call's start
/// time, and so comes just before it in the trace.
class Call {
 public:
  explicit Call(Layer layer);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  bool is_inside(Layer layer) const { return (outer_layers_ & static_cast<std::uint8_t>(layer)) != 0; }

  /// All entries of a call get the same start and duration. A library's calls to itself are left out.
  void log(LogEntry entry);
  /// For a call that ends a wait. It reaches back over the polls that found nothing.
  void log_wait(const LogEntry& entry);
  /// For a call that is part of a wait, which goes on after it.
  void log_within_wait(const LogEntry& entry);
  /// The call polled or slept, and has nothing to log.
  void waited();

 private:
  Layer layer_;
  std::uint8_t outer_layers_;
  std::uint64_t start_;
  std::uint64_t end_ = 0;
};

/// Logs something that was noticed only after it had happened.
inline void log_now(const LogEntry& entry) { Call(Layer::memory).log(entry); }

/// Logs the end of the heap if it has moved. Every entry is preceded by this check.
void log_heap_end();

}  // namespace hcasim::record

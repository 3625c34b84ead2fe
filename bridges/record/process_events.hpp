#pragma once

#include <string>

#include "bridges/record/mpi_events.hpp"
#include "bridges/record/process_log.hpp"
#include "bridges/record/verbs_events.hpp"

namespace hcasim::record {

/// What a log says beside its events.
struct ProcessFacts {
  std::string program;
  std::uint32_t pid = 0;
  std::optional<std::uint32_t> rank;
  std::uint32_t world_size = 0;
  std::map<std::string, std::uint64_t> counted_calls;
  std::uint64_t full_logs = 0;
  MpiShortfalls mpi;
  std::uint64_t failed_work = 0;
};

/// One pass over a process's log. See MpiEvents for `arrivals`.
class ProcessEvents final : public EventSource {
 public:
  ProcessEvents(const ProcessLog& log, std::uint64_t origin, std::vector<Arrival>& arrivals)
      : entries_(log), events_(origin), mpi_(events_, arrivals), verbs_(events_) {}

  bool next(Event& event) override;
  /// Complete once `next` has returned false.
  const ProcessFacts& facts() const { return facts_; }

 private:
  void translate(const LogEntry& entry);
  void add_change(const LogEntry& entry, EventKind kind);

  EntryMerge entries_;
  EventQueue events_;
  MpiEvents mpi_;
  VerbsEvents verbs_;
  ProcessFacts facts_;
};

}  // namespace hcasim::record

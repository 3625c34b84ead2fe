#pragma once

#include <filesystem>
#include <memory>
#include <queue>
#include <span>
#include <vector>

#include "bridges/record/log_entry.hpp"

namespace hcasim::record {

/// Each log is mapped, and Linux gives a process 65,530 mappings.
inline constexpr std::size_t max_logs = 50'000;

/// The entries that a thread had logged when its file was opened.
struct ThreadEntries {
  std::span<const LogEntry> entries;
  std::shared_ptr<const void> mapping;
};

/// The threads of one address space.
using ProcessLog = std::vector<ThreadEntries>;

/// In order of their first entry. Processes that only changed their memory, such as shells, are left out.
std::vector<ProcessLog> read_process_logs(const std::filesystem::path& folder);

/// Goes through the entries of a process's threads in the order in which they took effect.
class EntryMerge {
 public:
  explicit EntryMerge(const ProcessLog& log);

  /// Null at the end.
  const LogEntry* next();

 private:
  using Head = std::pair<std::uint64_t, std::size_t>;

  void queue_head(std::size_t thread, std::uint64_t not_before);

  std::vector<std::span<const LogEntry>> rest_;
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads_;
};

}  // namespace hcasim::record

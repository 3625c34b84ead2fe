#include "bridges/record/process_log.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>
#include <map>

#include "base/error.hpp"

namespace hcasim::record {
namespace {

/// What a log without entries stands for: there was no room even for its first part.
constexpr std::array<LogEntry, 1> only_lost{{{.kind = EntryKind::lost}}};

ThreadEntries map_log(const std::filesystem::path& path) {
  const std::size_t bytes = std::filesystem::file_size(path);
  if (bytes < sizeof(LogEntry)) return {only_lost};
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  void* start = file < 0 ? MAP_FAILED : mmap(nullptr, bytes, PROT_READ, MAP_SHARED, file, 0);
  const int error = errno;
  if (file >= 0) close(file);
  if (start == MAP_FAILED) throw InputError({path}, fmt::format("cannot read: {}", std::strerror(error)));

  const std::span room(static_cast<const LogEntry*>(start), bytes / sizeof(LogEntry));
  const auto end = std::partition_point(room.begin(), room.end(),
                                        [](const LogEntry& entry) { return entry.kind != EntryKind::none; });
  return {end == room.begin() ? std::span<const LogEntry>(only_lost) : std::span(room.begin(), end),
          {start, [bytes](void* mapping) { munmap(mapping, bytes); }}};
}

bool communicates(const ThreadEntries& thread) {
  return std::any_of(thread.entries.begin(), thread.entries.end(), [](const LogEntry& entry) {
    return entry.kind == EntryKind::rank || entry.kind == EntryKind::lost ||
           entry.kind >= EntryKind::transfer;
  });
}

/// A wait may begin before another thread posts what it waits for, and a call may be given an address or a
/// handle that another thread gave up after it began. These count from their end.
std::uint64_t takes_effect(const LogEntry& entry) {
  constexpr std::array at_end{EntryKind::map,         EntryKind::reg,      EntryKind::begin,
                              EntryKind::prepare,     EntryKind::finish,   EntryKind::cancelled,
                              EntryKind::sent,        EntryKind::received, EntryKind::failed,
                              EntryKind::probed,      EntryKind::list,     EntryKind::collective,
                              EntryKind::communicator};
  return entry.start +
         (std::find(at_end.begin(), at_end.end(), entry.kind) != at_end.end() ? entry.duration : 0);
}

}  // namespace

std::vector<ProcessLog> read_process_logs(const std::filesystem::path& folder) {
  std::map<std::string, std::vector<std::filesystem::path>> files;
  for (const auto& file : std::filesystem::directory_iterator(folder))
    files[file.path().stem()].push_back(file);

  std::vector<ProcessLog> processes;
  std::size_t mapped = 0;
  for (auto& [name, paths] : files) {
    if (mapped + paths.size() > max_logs) {
      throw InputError(
          {"record"}, fmt::format("the command's processes had more threads than the limit of {}", max_logs));
    }
    std::sort(paths.begin(), paths.end());
    ProcessLog process;
    for (const std::filesystem::path& path : paths) process.push_back(map_log(path));
    if (std::none_of(process.begin(), process.end(), communicates)) continue;
    mapped += process.size();
    processes.push_back(std::move(process));
  }
  return processes;
}

EntryMerge::EntryMerge(const ProcessLog& log) {
  for (const ThreadEntries& thread : log) {
    rest_.push_back(thread.entries);
    queue_head(rest_.size() - 1, 0);
  }
}

void EntryMerge::queue_head(std::size_t thread, std::uint64_t not_before) {
  if (!rest_[thread].empty())
    heads_.emplace(std::max(not_before, takes_effect(rest_[thread].front())), thread);
}

const LogEntry* EntryMerge::next() {
  if (heads_.empty()) return nullptr;
  const auto [time, thread] = heads_.top();
  heads_.pop();
  const LogEntry* entry = rest_[thread].data();
  rest_[thread] = rest_[thread].subspan(1);
  queue_head(thread, time);
  return entry;
}

}  // namespace hcasim::record

#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "traces/formats/strace/calls.hpp"
#include "traces/input/files.hpp"

namespace hcasim::traces {

/// An address space: a process between two calls of execve.
struct ProcessImage {
  std::string pid;
  std::uint64_t execs = 0;
};

inline bool replaces_image(const SystemCall& call) {
  return begins(call.name, "execve") && call.result == 0U;
}

/// Which threads share memory. This takes a pass of its own, since a new thread's calls may come before its
/// creator's result, or be in another file (`strace -ff`).
class ThreadFamily {
 public:
  explicit ThreadFamily(const std::vector<TraceFile>& files);

  /// The one that `thread` starts in.
  ProcessImage first_image(std::string_view thread) const;
  /// Whether threads were seen being created, and this was not one of them.
  bool is_first_thread(std::string_view thread) const {
    return !births_.empty() && !births_.contains(thread);
  }

 private:
  struct Birth {
    ProcessImage creator;
    bool shares_memory = false;
  };

  void scan(const TraceFile& file, std::string_view file_thread);

  std::map<std::string, Birth, std::less<>> births_;
};

}  // namespace hcasim::traces

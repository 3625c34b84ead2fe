#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "traces/native_writer.hpp"

namespace hcasim::exec {

/// A thread of a program.
struct ThreadName {
  std::int32_t process = 0;
  std::int32_t thread = 0;
};

/// The run as a workload, with a stream for each thread. Without a file it does nothing.
class RunTrace {
 public:
  explicit RunTrace(OutputFile* file);

  /// A new name for an I/O.
  std::uint64_t next_tag() { return ++tags_; }
  /// Something that the thread did from `begin` to `end`.
  void add(ThreadName who, Event event, Time begin, Time end);
  /// Something that the thread has waited for since its last event.
  void add_awaited(ThreadName who, Event event, Time end);
  void count_inline() { ++inline_messages_; }
  void finish();

 private:
  std::optional<NativeWriter> writer_;
  std::map<std::int32_t, Time> last_ends_;
  std::uint64_t tags_ = 0;
  std::uint64_t inline_messages_ = 0;
};

}  // namespace hcasim::exec

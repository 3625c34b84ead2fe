#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "traces/reading/fields.hpp"

namespace hcasim::traces {

/// A system call, put together from its one or more lines. The text lasts until the next line.
struct SystemCall {
  std::string_view thread;  ///< Empty without `strace -f`.
  std::string_view name;
  std::string_view arguments;  ///< For a split call, the start of those on its first line.
  /// Empty if it failed or never returned.
  std::optional<std::uint64_t> result;
  std::string_view result_text;  ///< From the result to the end of the line.
  Stamp stamp = 0;
  std::optional<Stamp> entered;  ///< Set for a resumed call, whose `stamp` is that of its last line.
  Time duration;
  bool unfinished = false;  ///< Another thread came between. The call will be seen again.
};

/// Reads strace's lines: "[PID] [TIME] name(arguments) = result [<duration>]".
class SystemCalls {
 public:
  /// Nothing for a signal, a remark or part of a call. Throws BadRecord.
  std::optional<SystemCall> take(std::string_view line);
  /// Whether a call's line has stopped short of its result, as when the program's own output breaks it.
  bool broken() const { return broken_.has_value(); }
  /// Gives a broken call up, and says so, if `line` is plainly another call and not the program's output.
  bool abandon_broken(std::string_view line);

  /// Of the call that a line starts or resumes; empty for any other line.
  static std::string_view name_in(std::string_view line);
  static bool starts_call(std::string_view line) { return !name_in(line).empty(); }

 private:
  struct Begun {
    std::string thread;
    std::string name;
    std::string arguments;
    Stamp stamp = 0;
    std::optional<Stamp> entered;
  };

  static Begun keep(const SystemCall& call);
  Stamp stamp_of(std::string_view time);
  std::optional<SystemCall> end_line(SystemCall call, std::string_view tail);

  std::map<std::string, Begun, std::less<>> unfinished_;
  std::optional<Begun> broken_;
  Begun current_;  ///< Holds the text of the call last returned.
  DayClock day_;
  Stamp clock_ = 0;
  bool in_summary_ = false;
};

}  // namespace hcasim::traces

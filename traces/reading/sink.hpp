#pragma once

#include <any>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traces/input/files.hpp"
#include "traces/reading/origins.hpp"
#include "traces/reading/reorder_buffer.hpp"

namespace hcasim::traces {

/// What all the files of one trace have in common while it is read.
struct Recording {
  explicit Recording(TraceInput trace_input) : input(std::move(trace_input)), origins(input) {}

  void skip(std::string_view reason, std::uint64_t count = 1);
  void warn(const Location& where, std::string_view text);

  TraceInput input;
  Origins origins;
  std::vector<TraceFile> files;
  TraceReport report;
  std::any format_state;  ///< For a format whose files refer to each other.
};

/// Where the reader of one file puts what it finds. It checks the limits and applies the filters.
class Sink {
 public:
  Sink(Recording& recording, std::size_t file_index)
      : recording_(recording),
        file_(recording.files[file_index]),
        own_space_("#" + std::to_string(file_index)) {}

  /// Throws BadRecord for an event past a limit.
  void emit(Stamp stamp, const Origin& origin, Event&& event);
  void io(Stamp stamp, const Origin& origin, Direction direction, std::uint64_t size, Time duration = {}) {
    emit(stamp, origin, {.direction = direction, .duration = duration, .size = size});
  }
  /// Counts a sound record that is not replayed. `reason` is a plural: "discards".
  void skip(std::string_view reason) { recording_.skip(reason); }
  void warn(std::string_view text) { recording_.warn({file_.name}, text); }
  /// Stops the run, or with `--skip-bad-lines` counts the record.
  void damaged(std::uint64_t line, const std::string& cause);

  void set_line(std::uint64_t line) { line_ = line; }
  /// The unit of the file's times: the user's, or else `usual`.
  Time time_unit(Time usual) const { return recording_.input.time_unit.value_or(usual); }
  const TraceFile& file() const { return file_; }
  /// A name for the address space of a file that is one process.
  const std::string& own_space() const { return own_space_; }
  std::uint64_t line() const { return line_; }
  Recording& recording() { return recording_; }
  ReorderBuffer& records() { return records_; }

 private:
  Recording& recording_;
  TraceFile file_;
  std::string own_space_;
  ReorderBuffer records_;
  std::uint64_t line_ = 0;
  std::optional<Stamp> first_stamp_;
  bool damage_seen_ = false;
};

}  // namespace hcasim::traces

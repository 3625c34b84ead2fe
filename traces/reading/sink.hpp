#pragma once

#include <any>
#include <deque>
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
  std::uint32_t world_size = 0;  ///< The number of MPI ranks, if a file gives it.
  /// Whether messages or collectives were left out, whose other ends may have been kept.
  bool has_gaps = false;
  std::any format_state;  ///< For a format whose files refer to each other.
};

/// Where the reader of one file puts what it finds. It checks the limits and applies the filters.
class Sink {
 public:
  Sink(Recording& recording, std::size_t file_index)
      : recording_(recording),
        file_(recording.files[file_index]),
        own_space_("#" + std::to_string(file_index)) {}

  /// A place among the file's records.
  struct Place {
    std::uint64_t number = 0;
  };

  /// Throws BadRecord for an event past a limit.
  void emit(Stamp stamp, const Origin& origin, Event&& event);
  void io(Stamp stamp, const Origin& origin, Direction direction, std::uint64_t size, Time duration = {}) {
    emit(stamp, origin, {.direction = direction, .duration = duration, .size = size});
  }

  /// Keeps a place for an event of which the file tells the rest only later. The records after it are held
  /// back until it is filled or given up.
  Place keep_place();
  void fill(Place place, Stamp stamp, const Origin& origin, Event&& event, Time logged_after = {});
  void give_up(Place place);
  /// When it does, the reader must fill the places that are overdue with what it knows, or give them up.
  bool holds_too_much() const;
  bool is_overdue(Place place) const;
  /// The file has ended.
  void give_up_all_places();

  /// For a file whose records are further out of time order than usual.
  void widen_window(std::size_t records);
  std::size_t widened_window() const { return widened_window_; }

  /// Counts a sound record that is not replayed. `reason` is a plural: "discards".
  void skip(std::string_view reason) { recording_.skip(reason); }
  /// The same for records that may well have moved data, which also get a warning. `advice` may be empty.
  void skip_possible_io(std::string_view reason, std::string_view advice = {}, std::uint64_t count = 1);
  void warn(std::string_view text) { recording_.warn({file_.name}, text); }
  /// Stops the run, or with `--skip-bad-lines` counts the record.
  void damaged(const Location& where, const std::string& cause);
  void damaged(std::uint64_t line, const std::string& cause) { damaged({file_.name, line}, cause); }

  void set_line(std::uint64_t line) { line_ = line; }
  /// The unit of the file's times: the user's, or else `usual`.
  Time time_unit(Time usual) const { return recording_.input.time_unit.value_or(usual); }
  /// The bytes in one of the file's sectors: the user's, or else 512.
  std::uint64_t sector_bytes() const { return recording_.input.sector_size.value_or(sector_size); }
  const TraceFile& file() const { return file_; }
  /// A name for the address space of a file that is one process.
  const std::string& own_space() const { return own_space_; }
  std::uint64_t line() const { return line_; }
  Recording& recording() { return recording_; }
  ReorderBuffer& records() { return records_; }

 private:
  struct HeldRecord {
    bool open = false;
    std::uint64_t line = 0;
    std::optional<Record> record;
  };

  /// Checks, filters and numbers an event; false if it is left out.
  bool admit(Stamp stamp, const Origin& origin, Event& event);
  void release_held();

  Recording& recording_;
  TraceFile file_;
  std::string own_space_;
  ReorderBuffer records_;
  std::deque<HeldRecord> held_;  ///< From the first open place on.
  std::uint64_t released_ = 0;   ///< The number of the first of them.
  std::size_t widened_window_ = 0;
  std::uint64_t line_ = 0;
  std::optional<Stamp> first_stamp_;
  bool damage_seen_ = false;
};

}  // namespace hcasim::traces

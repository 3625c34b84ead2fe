#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traces/event.hpp"

namespace hcasim {

/// A recorded workload, and how to read it.
struct TraceInput {
  std::string path;     ///< A file or a folder that can be opened again and again; see `spool_if_pipe`.
  std::string name;     ///< What messages call it; `path` if empty.
  std::string format;   ///< Detected if empty.
  std::string columns;  ///< For CSV: "time=ts:us,size=len".
  std::optional<Time> time_unit;
  bool skip_bad_lines = false;
  /// Each filter keeps the records that match one of its entries; an empty one keeps all.
  std::vector<std::string> devices;
  std::vector<std::string> processes;
  std::vector<std::string> ranks;
  /// The window [from, to), counted from the first event that passes the filters.
  Time from;
  Time to = Time::never();
  std::optional<std::uint64_t> io_limit;

  const std::string& shown_name() const { return name.empty() ? path : name; }
};

/// If the path is `-` or a pipe, copies it to a file without a name and points `input` there. The copy lasts
/// as long as this process and its forked children.
void spool_if_pipe(TraceInput& input);

/// Whether `path` is one of the files that the trace at `trace_path` is read from.
bool is_file_of_trace(const std::string& path, const std::string& trace_path);

/// The events in time order, the first at time 0. Prints nothing.
std::unique_ptr<EventSource> open_trace(const TraceInput& input);

/// What reading a trace brings to light beside its events.
struct TraceReport {
  std::string format;
  std::string preset;                 ///< The default for `--as`.
  std::string pace;                   ///< The default for `--pace`: "max", "recorded" or "dependent".
  std::vector<std::string> warnings;  ///< Each names its file.
  std::vector<std::string> notes;     ///< Left in a native trace by whatever wrote it.
  std::map<std::string, std::uint64_t, std::less<>> skipped;  ///< Records, by reason.
};

struct TraceSummary : TraceReport {
  std::uint64_t files = 0;
  std::uint64_t reads = 0;
  std::uint64_t writes = 0;
  std::uint64_t read_bytes = 0;
  std::uint64_t write_bytes = 0;
  Time span;  ///< From the earliest I/O to the latest.
  std::uint64_t smallest_io = 0;
  std::uint64_t largest_io = 0;
  /// Entry n counts the I/Os of more than 2^(n-1) and at most 2^n bytes.
  std::array<std::uint64_t, 33> size_classes{};
  std::uint64_t busiest_second_ios = 0;
  std::uint64_t busiest_second_bytes = 0;
  std::uint32_t streams = 0;
  std::uint32_t processes = 0;
  std::uint64_t addressed_ios = 0;
  std::uint64_t laid_out_ios = 0;
  std::uint64_t reusing_ios = 0;  ///< Those with the process, address and size of a recent I/O.
  std::uint64_t async_ios = 0;
  std::uint64_t waits = 0;
  std::uint64_t address_space_events = 0;
  std::uint64_t registrations = 0;
  std::uint64_t binds = 0;
  /// Of the events, so compressing or converting a trace leaves it as it is.
  std::uint64_t hash = 0;

  std::uint64_t ios() const { return reads + writes; }
  std::uint64_t bytes() const { return read_bytes + write_bytes; }
  bool has_addresses() const { return addressed_ios > 0; }
  bool has_registrations() const { return registrations > 0; }
  double per_io(std::uint64_t amount) const {
    return static_cast<double>(amount) / static_cast<double>(ios());
  }
  double per_second(std::uint64_t amount) const { return static_cast<double>(amount) / span.seconds(); }
  double reuse_share() const { return static_cast<double>(reusing_ios) / static_cast<double>(addressed_ios); }
};

/// One pass over what `open_trace` would give. Throws InputError for bad input, or if there are no I/Os.
TraceSummary summarize_trace(const TraceInput& input);

struct TraceFormat {
  std::string_view name;
  std::string_view description;
  std::string_view preset;  ///< The default for `--as`.
};

std::vector<TraceFormat> trace_formats();

}  // namespace hcasim

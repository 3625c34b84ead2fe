#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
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
  /// The bytes in a sector or block, for the formats that count them and leave their size open.
  std::optional<std::uint64_t> sector_size;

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
  /// A sentence, if the events no longer pair up as the program's calls did. Conversion keeps it.
  std::string unpaired;
};

/// What a trace says of its MPI ranks.
struct RanksSummary {
  struct Process {
    std::optional<Rank> rank;
    std::uint64_t events = 0;  ///< Of all kinds.
  };

  std::vector<Process> processes;  ///< By `Event::process`.
  /// The ranks of MPI_COMM_WORLD; 0 if no event has a peer or is a collective. A rank that has no events, and
  /// that no event names, has no process.
  std::uint32_t world_size = 0;
  /// Why the replay must keep an always-ready peer, as a sentence. If it is empty, each process has a rank of
  /// its own, each I/O has a peer, and each rank that an event names has a process.
  std::string why_not_talking;
  /// Those that exchange messages, in collectives too. Sorted, with the lower rank first; a rank that sends
  /// to itself is paired with itself.
  std::vector<std::pair<Rank, Rank>> pairs;
  std::uint64_t largest_message = 0;  ///< Of sends, receives and the messages of collectives.
  std::uint64_t ios_with_peer = 0;
  std::uint64_t empty_messages = 0;
  std::map<CollectiveOp, std::uint64_t> collectives;  ///< Each member's part counts as one.
  /// Sends and receives without their other end, and collectives that a member never joins.
  std::uint64_t unmatched = 0;

  bool can_talk() const { return why_not_talking.empty(); }
  std::uint64_t all_collectives() const;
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
  RanksSummary ranks;
  /// Of the events, so compressing or converting a trace leaves it as it is.
  std::uint64_t hash = 0;

  std::uint64_t ios() const { return reads + writes; }
  std::uint64_t bytes() const { return read_bytes + write_bytes; }
  bool has_addresses() const { return addressed_ios > 0; }
  bool has_registrations() const { return registrations > 0; }
  double per_io(std::uint64_t amount) const {
    return ios() == 0 ? 0 : static_cast<double>(amount) / static_cast<double>(ios());
  }
  double per_second(std::uint64_t amount) const { return static_cast<double>(amount) / span.seconds(); }
  double reuse_share() const { return static_cast<double>(reusing_ios) / static_cast<double>(addressed_ios); }
};

/// One pass over what `open_trace` would give. Throws InputError for bad input, or if there is nothing to
/// replay: no I/Os, and no ranks that talk to each other in collectives or empty messages.
TraceSummary summarize_trace(const TraceInput& input);

struct TraceFormat {
  std::string_view name;
  std::string_view description;
  std::string_view preset;  ///< The default for `--as`.
};

std::vector<TraceFormat> trace_formats();

}  // namespace hcasim

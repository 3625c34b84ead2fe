#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "traces/mpi/ranks_tally.hpp"
#include "traces/reading/trace_source.hpp"
#include "traces/stable_hash.hpp"
#include "traces/trace.hpp"

namespace hcasim {
namespace {

std::uint64_t fold_event(std::uint64_t hash, const Event& event) {
  std::uint64_t small = static_cast<unsigned>(event.kind);
  for (const unsigned byte :
       {static_cast<unsigned>(event.direction), static_cast<unsigned>(event.rights), unsigned{event.async},
        unsigned{event.remap_after}, unsigned{event.address.has_value()}}) {
    small = small << 8 | byte;
  }
  for (const LayoutPiece& piece : event.layout) hash = fold_hash(hash, {piece.offset, piece.length});
  if (event.peer) hash = fold_hash(hash, {*event.peer, event.match});
  if (const SharedCollective& call = event.collective) {
    hash = fold_hash(hash, {traces::hash_of_collective(*call), event.match,
                            call->send_address.value_or(VirtualAddress{}).value,
                            call->receive_address.value_or(VirtualAddress{}).value});
  }
  return fold_hash(hash,
                   {small, std::uint64_t{event.stream} << 32 | event.process,
                    static_cast<std::uint64_t>(event.time.ps), static_cast<std::uint64_t>(event.duration.ps),
                    event.size, event.address.value_or(VirtualAddress{}).value, event.tag, event.region,
                    event.new_address.value, event.new_size});
}

std::uint64_t fold_ranks(std::uint64_t hash, const RanksSummary& ranks) {
  if (ranks.world_size == 0) return hash;
  for (const RanksSummary::Process& process : ranks.processes)
    hash = fold_hash(hash, {process.rank.value_or(ranks.world_size)});
  return fold_hash(hash, {ranks.world_size, ranks.can_talk()});
}

/// Remembers at least the last 65,536 different buffers.
class RecentBuffers {
 public:
  bool seen_again(const Event& io, VirtualAddress address) {
    const std::uint64_t buffer = fold_hash(0, {io.process, address.value, io.size});
    if (newer_.size() == generation) {
      older_.swap(newer_);
      newer_.clear();
    }
    return !newer_.insert(buffer).second || older_.contains(buffer);
  }

 private:
  static constexpr std::size_t generation = 65'536;

  std::unordered_set<std::uint64_t> newer_;
  std::unordered_set<std::uint64_t> older_;
};

class TraceTally {
 public:
  explicit TraceTally(TraceSummary& summary) : summary_(summary) {}

  void add(const Event& event) {
    summary_.hash = fold_event(summary_.hash, event);
    summary_.streams = std::max(summary_.streams, event.stream + 1);
    summary_.processes = std::max(summary_.processes, event.process + 1);
    switch (event.kind) {
      case EventKind::io:
        add_io(event);
        break;
      case EventKind::wait:
        ++summary_.waits;
        break;
      case EventKind::reg:
        ++summary_.registrations;
        break;
      case EventKind::bind:
        ++summary_.binds;
        break;
      case EventKind::dereg:
      case EventKind::empty_message:
      case EventKind::collective:
        break;
      default:
        ++summary_.address_space_events;
    }
  }

 private:
  void add_io(const Event& io) {
    summary_.smallest_io = summary_.ios() == 0 ? io.size : std::min(summary_.smallest_io, io.size);
    summary_.largest_io = std::max(summary_.largest_io, io.size);
    ++summary_.size_classes.at(static_cast<std::size_t>(std::bit_width(io.size - 1)));
    const bool read = io.direction == Direction::read;
    ++(read ? summary_.reads : summary_.writes);
    (read ? summary_.read_bytes : summary_.write_bytes) += io.size;
    if (io.async) ++summary_.async_ios;
    if (!io.layout.empty()) ++summary_.laid_out_ios;
    if (io.address) {
      ++summary_.addressed_ios;
      if (buffers_.seen_again(io, *io.address)) ++summary_.reusing_ios;
    }

    const std::int64_t second = io.time.ps / traces::second.ps;
    if (second != second_) second_ios_ = second_bytes_ = 0;
    second_ = second;
    summary_.busiest_second_ios = std::max(summary_.busiest_second_ios, ++second_ios_);
    summary_.busiest_second_bytes = std::max(summary_.busiest_second_bytes, second_bytes_ += io.size);
  }

  TraceSummary& summary_;
  RecentBuffers buffers_;
  std::int64_t second_ = 0;
  std::uint64_t second_ios_ = 0;
  std::uint64_t second_bytes_ = 0;
};

[[noreturn]] void fail_without_ios(const traces::Recording& recording, const RanksSummary& ranks) {
  std::string cause = fmt::format("no I/Os in this {} trace", recording.report.format);
  if (recording.input.from != Time{} || recording.input.to != Time::never())
    cause += " within the time window";
  std::string_view lead = "; skipped";
  for (const auto& [reason, count] : recording.report.skipped) {
    cause += fmt::format("{} {}: {}", lead, reason, count);
    lead = ",";
  }
  cause += recording.origins.alternatives();
  if (ranks.world_size > 0)
    cause += "\n  Its collectives and empty messages need all of their ranks. " + ranks.why_not_talking;
  for (const std::string& warning : recording.report.warnings) cause += "\n  " + warning;
  throw InputError({recording.input.shown_name()}, cause);
}

}  // namespace

TraceSummary summarize_trace(const TraceInput& input) {
  traces::TraceSource source(input);
  TraceSummary summary;
  TraceTally tally(summary);
  traces::RanksTally ranks(source);
  for (Event event; source.next(event);) {
    tally.add(event);
    ranks.add(event);
  }
  summary.ranks = std::move(ranks).finish();
  summary.hash = fold_ranks(summary.hash, summary.ranks);
  if (summary.ios() == 0 && !summary.ranks.can_talk()) fail_without_ios(source.recording(), summary.ranks);
  static_cast<TraceReport&>(summary) = source.recording().report;
  summary.files = source.recording().files.size();
  summary.span = source.io_span();
  return summary;
}

}  // namespace hcasim

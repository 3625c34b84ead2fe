#include "traces/convert.hpp"

#include <fmt/core.h>

#include <set>

#include "traces/native_writer.hpp"

namespace hcasim {
namespace {

/// What version 2 calls each process: its rank, or else a number past the world's ranks.
std::vector<std::uint32_t> process_names(const RanksSummary& ranks) {
  std::vector<std::uint32_t> names;
  names.reserve(ranks.processes.size());
  std::uint32_t spare = ranks.world_size;
  for (const RanksSummary::Process& process : ranks.processes)
    names.push_back(process.rank ? *process.rank : spare++);
  return names;
}

}  // namespace

TraceSummary convert_trace(const TraceInput& input, OutputFile& file) {
  TraceSummary summary = summarize_trace(input);
  const std::vector<std::uint32_t> names = process_names(summary.ranks);
  // Two processes of one name would become one.
  const bool has_ranks =
      summary.ranks.world_size > 0 && std::set(names.begin(), names.end()).size() == names.size();
  NativeWriter writer(file, summary.preset, summary.pace, has_ranks ? summary.ranks.world_size : 0);
  if (!has_ranks && summary.ranks.world_size > 0)
    writer.note("left out peers and collectives, because two processes have the same rank");
  if (has_ranks && !summary.unpaired.empty()) writer.unpaired(summary.unpaired);
  for (const std::string& note : summary.notes) writer.note(note);
  if (summary.format != "native") writer.note(fmt::format("converted from {}", summary.format));
  for (const auto& [reason, count] : summary.skipped)
    writer.note(fmt::format("left out {}: {}", reason, count));
  const std::unique_ptr<EventSource> events = open_trace(input);
  for (Event event; events->next(event);) {
    if (has_ranks) event.process = names.at(event.process);
    writer.write(event);
  }
  return summary;
}

}  // namespace hcasim

#include "bridges/record/recording.hpp"

#include <fmt/core.h>

#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "bridges/record/process_events.hpp"
#include "traces/native_writer.hpp"

namespace hcasim {
namespace {

using record::ProcessEvents;
using record::ProcessFacts;

/// Well within `max_trace_notes` and `max_note_length`.
constexpr std::size_t most_described_processes = 32;
constexpr std::size_t longest_remark = 900;

struct RecordedProcess {
  record::ProcessLog log;
  std::vector<record::Arrival> arrivals;
  ProcessFacts facts;
  std::uint32_t number = 0;
};

std::uint64_t earliest_start(const std::vector<record::ProcessLog>& logs) {
  std::uint64_t earliest = UINT64_MAX;
  for (const record::ProcessLog& log : logs) {
    for (const record::ThreadEntries& thread : log) {
      // The first entry only names the program.
      if (thread.entries.size() > 1) earliest = std::min(earliest, thread.entries[1].start);
    }
  }
  return earliest;
}

RecordedProcess survey(record::ProcessLog log, std::uint64_t origin) {
  RecordedProcess process{.log = std::move(log)};
  ProcessEvents events(process.log, origin, process.arrivals);
  for (Event event; events.next(event);) {
  }
  process.facts = events.facts();
  return process;
}

/// A process goes by its rank, unless it has none or an earlier job's has taken it.
void number_processes(std::vector<RecordedProcess>& processes, std::uint32_t world_size) {
  std::set<std::uint32_t> taken;
  std::vector<RecordedProcess*> others;
  for (RecordedProcess& process : processes) {
    process.number = process.facts.rank.value_or(0);
    if (!process.facts.rank || !taken.insert(process.number).second) others.push_back(&process);
  }
  std::uint32_t next = std::max(world_size, taken.empty() ? 0 : *taken.rbegin() + 1);
  for (RecordedProcess* process : others) process->number = next++;
  std::sort(processes.begin(), processes.end(),
            [](const RecordedProcess& a, const RecordedProcess& b) { return a.number < b.number; });
}

/// The ranks of the one MPI job among the processes; 0 if there is none, or if there are several, whose ranks
/// cannot be told apart.
std::uint32_t world_size_of(const std::vector<RecordedProcess>& processes) {
  std::set<std::uint32_t> ranks;
  std::set<std::uint32_t> sizes;
  for (const RecordedProcess& process : processes) {
    if (!process.facts.rank) continue;
    if (!ranks.insert(*process.facts.rank).second) return 0;
    sizes.insert(process.facts.world_size);
  }
  return sizes.size() == 1 ? *sizes.begin() : 0;
}

std::vector<std::string> remarks_on(const std::vector<RecordedProcess>& processes) {
  ProcessFacts all;
  std::uint64_t ranks = 0;
  for (const RecordedProcess& process : processes) {
    for (const auto& [name, count] : process.facts.counted_calls) all.counted_calls[name] += count;
    all.full_logs += process.facts.full_logs;
    all.mpi.scattered_messages += process.facts.mpi.scattered_messages;
    all.mpi.messages_without_peer += process.facts.mpi.messages_without_peer;
    all.mpi.freed_receives += process.facts.mpi.freed_receives;
    all.mpi.unknown_collectives += process.facts.mpi.unknown_collectives;
    all.mpi.shortened_collectives += process.facts.mpi.shortened_collectives;
    if (process.facts.rank) ++ranks;
    all.failed_work += process.facts.failed_work;
  }
  std::vector<std::string> remarks;
  const auto remark = [&](std::uint64_t count, std::string_view what) {
    if (count > 0) remarks.push_back(fmt::format("{}: {}", what, count));
  };
  const auto take_count = [&](const std::string& name) {
    const auto found = all.counted_calls.extract(name);
    return found ? found.mapped() : 0;
  };
  remark(all.full_logs, "INCOMPLETE: threads whose log ran out of room in TMPDIR");
  remark(take_count("malloc_trim"), "calls of malloc_trim, whose discards inside the heap are not recorded");
  remark(world_size_of(processes) == 0 ? ranks : 0,
         "ranks of several MPI jobs, whose peers and collectives are left out");
  remark(all.mpi.messages_without_peer, "messages on an unknown communicator, which name no peer");
  remark(all.mpi.freed_receives, "receives that were freed and never waited for, which are left out");
  remark(all.mpi.unknown_collectives, "collectives on an unknown communicator, which are left out");
  remark(all.mpi.shortened_collectives, "collectives of more than 4 GiB for one rank, which are cut to that");
  remark(all.mpi.scattered_messages, "messages whose datatype has gaps, replayed as contiguous");
  remark(all.failed_work, "sends that failed, replayed as if they had not");
  bool continues = false;
  for (const auto& [name, count] : all.counted_calls) {
    if (!continues) remarks.emplace_back("counted and not replayed:");
    remarks.back() += fmt::format("{} {} {}", continues ? "," : "", count, name);
    continues = remarks.back().size() < longest_remark;
  }
  return remarks;
}

void describe_processes(NativeWriter& writer, const std::vector<RecordedProcess>& processes) {
  for (std::size_t i = 0; i < std::min(processes.size(), most_described_processes); ++i) {
    const ProcessFacts& facts = processes[i].facts;
    if (facts.program.empty()) continue;
    writer.note(fmt::format("process {} is {}, pid {}{}", processes[i].number, facts.program, facts.pid,
                            facts.rank ? fmt::format(", MPI rank {}", *facts.rank) : ""));
  }
}

void count_event(const Event& event, RecordingSummary& summary) {
  if (event.kind == EventKind::io) {
    ++summary.ios;
  } else if (needs_talking_ranks(event.kind)) {
    ++summary.collectives_and_empty_messages;
  } else if (event.kind == EventKind::reg) {
    ++summary.registrations;
  } else if (event.kind == EventKind::bind) {
    ++summary.binds;
  } else if (event.kind != EventKind::wait && event.kind != EventKind::dereg) {
    ++summary.address_space_changes;
  }
}

void write_in_time_order(NativeWriter& writer, std::vector<RecordedProcess>& processes, std::uint64_t origin,
                         bool with_peers, RecordingSummary& summary) {
  using Turn = std::pair<Time, std::size_t>;
  std::deque<ProcessEvents> sources;
  std::vector<Event> heads(processes.size());
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  const auto advance = [&](std::size_t i) {
    if (sources[i].next(heads[i])) turns.emplace(heads[i].time, i);
  };
  for (RecordedProcess& process : processes) {
    sources.emplace_back(process.log, origin, process.arrivals);
    advance(sources.size() - 1);
  }
  while (!turns.empty()) {
    const std::size_t i = turns.top().second;
    turns.pop();
    heads[i].stream = heads[i].process = processes[i].number;
    writer.write(heads[i]);
    if (with_peers || !needs_talking_ranks(heads[i].kind)) count_event(heads[i], summary);
    advance(i);
  }
}

}  // namespace

Recording::Recording()
    : library_(find_companion("libhcasim_record.so",
                              "libopenmpi-dev or libibverbs-dev, leave HCASIM_RECORD on,")) {}

void Recording::attach(Launch& launch) const {
  launch.observers.push_back(library_);
  launch.environment[record::folder_variable] = folder_.path();
  launch.folders.push_back(folder_.path());
}

RecordingSummary Recording::write(OutputFile& file, std::span<const std::string> command) const {
  std::vector<record::ProcessLog> logs = record::read_process_logs(folder_.path());
  const std::uint64_t origin = earliest_start(logs);
  std::vector<RecordedProcess> processes;
  processes.reserve(logs.size());
  for (record::ProcessLog& log : logs) processes.push_back(survey(std::move(log), origin));
  const std::uint32_t world_size = world_size_of(processes);
  number_processes(processes, world_size);

  RecordingSummary summary{.processes = processes.size(), .remarks = remarks_on(processes)};
  NativeWriter writer(file, "mpi", "dependent", world_size);
  const auto ran_out = [](const RecordedProcess& process) { return process.facts.full_logs > 0; };
  const bool incomplete = std::any_of(processes.begin(), processes.end(), ran_out);
  if (incomplete && world_size > 0) writer.unpaired("The recording ran out of room, so calls are missing.");
  const auto lost_receives = [](const RecordedProcess& process) {
    return process.facts.mpi.freed_receives > 0;
  };
  if (world_size > 0 && std::any_of(processes.begin(), processes.end(), lost_receives))
    writer.unpaired("The program freed receives without waiting for them, so their senders are unknown.");
  writer.note("recorded from: " + join(command, " ").substr(0, longest_remark));
  for (const std::string& remark : summary.remarks) writer.note(remark);
  describe_processes(writer, processes);
  write_in_time_order(writer, processes, origin, world_size > 0, summary);
  if (summary.is_empty() && incomplete) {
    throw InputError({temporary_folder()},
                     "there was no room for the logs, so nothing was recorded; set TMPDIR to another place");
  }
  return summary;
}

std::vector<std::string> unrecorded_libraries() {
  return {
#ifndef HCASIM_RECORDS_MPI
      "MPI (install libopenmpi-dev)",
#endif
#ifndef HCASIM_RECORDS_VERBS
      "libibverbs (install libibverbs-dev)",
#endif
  };
}

}  // namespace hcasim

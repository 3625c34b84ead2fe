// The OSU latency and bandwidth tests, written as a trace of two ranks and replayed.
#include <sys/mman.h>

#include <fmt/core.h>

#include <fstream>

#include "testbench/experiments/families.hpp"
#include "testbench/experiments/samples.hpp"
#include "testbench/runner/job.hpp"

namespace hcasim {
namespace {

constexpr std::string_view usual_mpi_mode = "pin_cache";
constexpr std::uint32_t warmup_rounds = 4;
constexpr std::uint32_t measured_rounds = 16;

/// Notes when each round ends, which is when the one receive that rank 0 has in it does.
class RoundClock final : public Recorder, private ProbeListener {
 public:
  explicit RoundClock(std::vector<Time>& ends) : ends_(ends) {}

  void attach(std::string_view /*node*/, Probe& probe, Time /*start*/) override {
    if (!std::exchange(attached_, true)) probe.listen(*this);
  }
  void finish(Time /*end*/) override {}

 private:
  void on_io(const IoRecord& io) override {
    if (io.direction == Direction::read) ends_.push_back(io.finished);
  }

  std::vector<Time>& ends_;
  bool attached_ = false;
};

/// One line of the trace. Each rank has one buffer to send from and one to receive into.
std::string message_line(int rank, bool sends, std::uint64_t size, std::string_view flags = "") {
  return fmt::format("0 main {} {} process={} peer={} address={:#x} {}\n", sends ? "write" : "read", size,
                     rank, 1 - rank, sends ? 0x4000'0000 : 0x6000'0000, flags);
}

struct ReplayedRounds {
  std::vector<Time> times;  ///< Of each that was measured.
  CommandSet issued;
};

/// Replays `round` again and again.
ReplayedRounds replay_rounds(const Trial& trial, const std::string& round) {
  const TraceInput input{.path = fmt::format("/proc/self/fd/{}", ::memfd_create("rounds", 0)),
                         .name = std::string(trial.experiment->name)};
  std::ofstream file(input.path);
  file << "hcasim-trace 2\nranks 2\n";
  for (std::uint32_t i = 0; i < warmup_rounds + measured_rounds; ++i) file << round;
  file.close();

  std::vector<Time> ends;
  Job job{.config = trial.config,
          .mode = trial.mode.empty() ? std::string(usual_mpi_mode) : trial.mode,
          .trace = RecordedWorkload{input, summarize_trace(input)},
          .make_recorder = [&ends] { return std::make_unique<RoundClock>(ends); }};
  job.config.set("workload.pace", "dependent", {});
  job.config.set("workload.ranks_per_node", "1", {});
  const RunResult result = simulate_here(job);
  if (result.failed_ios != 0)
    throw InputError({}, fmt::format("{} messages failed: {}", result.failed_ios, result.failure_cause));

  ReplayedRounds rounds{.issued = commands_issued_in(result)};
  for (std::size_t i = warmup_rounds; i < ends.size(); ++i) rounds.times.push_back(ends[i] - ends[i - 1]);
  return rounds;
}

Observation ping_pong_ranks(const Trial& trial) {
  const std::string round = message_line(0, true, trial.size) + message_line(0, false, trial.size) +
                            message_line(1, false, trial.size) + message_line(1, true, trial.size);
  TimeSamples samples(trial);
  const ReplayedRounds rounds = replay_rounds(trial, round);
  for (const Time time : rounds.times) samples.add(time / 2);
  return {.whole = samples.observation().whole, .issued = rounds.issued};
}

/// A window of sends that do not block, and a short answer once all have been received.
Observation stream_between_ranks(const Trial& trial) {
  constexpr std::uint64_t answer_size = 4;
  const std::uint32_t window = trial.depth != 0 ? trial.depth : 64;
  std::string round;
  for (const int rank : {0, 1}) {
    for (std::uint32_t i = 0; i < window; ++i) round += message_line(rank, rank == 0, trial.size, "async");
    round += fmt::format("0 main wait process={}\n", rank) + message_line(rank, rank == 1, answer_size);
  }
  const ReplayedRounds rounds = replay_rounds(trial, round);
  Time total;
  for (const Time time : rounds.times) total += time;
  return {.whole = {static_cast<double>(trial.size * window * measured_rounds) / total.us()},
          .issued = rounds.issued};
}

}  // namespace

std::vector<Experiment> mpi_experiments() {
  return {{.name = "mpi_lat",
           .kind = ExperimentKind::latency,
           .run = ping_pong_ranks,
           .sizes = {4, 64 * kib},
           .preset = "mpi",
           .runs_alone = true,
           .usual_mode = usual_mpi_mode},
          {.name = "mpi_bw",
           .kind = ExperimentKind::bandwidth,
           .run = stream_between_ranks,
           .sizes = {64 * kib, kib},
           .preset = "mpi",
           .usual_mode = usual_mpi_mode}};
}

}  // namespace hcasim

// Firmware commands that meet each other.

#include <functional>

#include "testbench/experiments/bench_pair.hpp"
#include "testbench/experiments/families.hpp"
#include "testbench/experiments/samples.hpp"
#include "testbench/experiments/tally.hpp"

namespace hcasim {
namespace {

/// More than any shipped card accepts commands at once.
constexpr std::uint32_t callers_past_queue = 96;

/// Hands on the record of each command that returns on a node.
class CommandWatch : public ProbeListener {
 public:
  using Handler = std::function<void(const CommandRecord&)>;

  explicit CommandWatch(Handler handler) : handler_(std::move(handler)) {}

 private:
  void on_command(const CommandRecord& command) override { handler_(command); }

  Handler handler_;
};

/// Each of `callers` threads makes one call after another until `finished`.
void keep_calling(Node& node, std::uint32_t callers, const std::function<bool()>& finished,
                  const std::function<void()>& call) {
  std::vector<std::shared_ptr<Task>> tasks;
  tasks.reserve(callers);
  for (std::uint32_t i = 0; i < callers; ++i) {
    tasks.push_back(node.start("caller", [&] {
      while (!finished()) call();
    }));
  }
  for (const std::shared_ptr<Task>& task : tasks) task->join();
}

/// NOP costs firmware so little that the way to it and back, and how many may be on that way, set the rate.
Observation count_commands(const Trial& trial) {
  constexpr std::uint64_t least_measured = 512;
  const std::uint32_t callers = std::max(trial.depth, 1U);
  CompletionTally tally(2ULL * callers, std::max<std::uint64_t>(8ULL * callers, least_measured));
  BenchPair::run(trial.config, false, [&](BenchPair& pair) {
    BenchHost& host = pair.client();
    keep_calling(
        host.node, callers, [&] { return tally.finished(); },
        [&] {
          expect_done(host.driver.nop(), "NOP");
          host.platform.settle();
          tally.add(host.platform.now());
        });
  });
  Observation found{{tally.rate(trial.size)}};
  found.issued.add("NOP");
  return found;
}

/// A caller waits for a slot in its `post` phase, and behind the commands of the other slots in `queue`.
Observation time_full_queue(const Trial& trial) {
  const std::uint32_t callers = trial.depth != 0 ? trial.depth : callers_past_queue;
  TimeSamples samples(trial);
  std::uint32_t returned = 0;
  CommandWatch watch([&](const CommandRecord& command) {
    samples.note_command(command.name);
    // Two rounds fill the queue. Once there are enough samples it empties.
    if (++returned > 2 * callers && !samples.enough()) samples.add(command.total, command.phases);
  });
  BenchPair::run(trial.config, false, [&](BenchPair& pair) {
    BenchHost& host = pair.client();
    const MptIndex entry = pair.connect(page_size, 1).client->region.index();
    host.node.probe.listen(watch);
    keep_calling(
        host.node, callers, [&] { return samples.enough(); },
        [&] { expect_made(host.driver.mpt().query(entry), "QUERY_MPT"); });
  });
  return samples.observation();
}

/// A NOP that is given just after another caller's WRITE_MTT.
Observation time_behind_slow(const Trial& trial) {
  constexpr Time head_start = Time::from_us(10);
  TimeSamples samples(trial);
  CommandWatch watch([&](const CommandRecord& command) {
    samples.note_command(command.name);
    if (command.name == "NOP") samples.add(command.total, command.phases);
  });
  BenchPair::run(trial.config, false, [&](BenchPair& pair) {
    BenchHost& host = pair.client();
    const BenchEnd& end = *pair.connect(trial.size, 1).client;
    std::vector<BusAddress> pages;
    pages.reserve(end.pages.size());
    for (const Extent& page : end.pages) pages.push_back(page.address);
    host.node.probe.listen(watch);
    while (!samples.enough()) {
      Cluster::pass(Time::from_seconds(1));  // Until the handler of the last interrupt has finished.
      const std::shared_ptr<Task> slow = host.node.start("slow caller", [&] {
        expect_done(host.driver.mtt().fill(end.region.mtt(), pages, MttPath::command), "WRITE_MTT");
      });
      Cluster::pass(head_start);
      host.node.call([&] { expect_done(host.driver.nop(), "NOP"); });
      slow->join();
    }
  });
  return samples.observation();
}

}  // namespace

std::vector<Experiment> concurrency_experiments() {
  return {{.name = "command_rate",
           .kind = ExperimentKind::bandwidth,
           .run = count_commands,
           .counts_operations = true,
           .usual_depths = {1, 4, 16, callers_past_queue}},
          {.name = "command_queue_full",
           .kind = ExperimentKind::queueing,
           .run = time_full_queue,
           .usual_depths = {callers_past_queue}},
          {.name = "command_behind_slow",
           .kind = ExperimentKind::queueing,
           .run = time_behind_slow,
           .sizes = {mib},
           .runs_alone = true}};
}

}  // namespace hcasim

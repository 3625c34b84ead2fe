#include "bridges/exec/server/server.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "base/output_file.hpp"
#include "bridges/account.hpp"
#include "bridges/exec/server/director.hpp"
#include "bridges/exec/server/private_socket.hpp"
#include "testbench/runner/timeline_recorder.hpp"

namespace hcasim::exec {
namespace {

constexpr const char* about_time =
    "\nThe programs' own clocks show wall time, so the times and rates that they print mean nothing here.\n"
    "Time between calls counts as zero. Simulated time passes while a program is in a verb, and while it "
    "polls,\n"
    "sleeps or spins on its memory for as long as the hardware has work to do.\n";

static_assert(max_nodes <= max_devices);

struct Session {
  Session(std::span<const NodeSpec> specs, OutputFile* trace, int listener)
      : nodes(specs), machine{RunTrace(trace)}, director(machine, listener) {}

  Cluster nodes;
  Machine machine;
  Director director;
};

void bring_up(Session& session, const Config& config) {
  Cards& cards = session.machine.cards;
  for (std::uint32_t index = 0; index < session.nodes.size(); ++index) {
    Node& node = session.nodes.node(index);
    node.call([&] { cards.push_back(std::make_unique<Card>(node, index, config, cards)); });
  }
}

/// Keeps the trace if the devices were used.
std::string close_run(const Session& session, Time elapsed, std::optional<OutputFile>& trace) {
  Account account{.subcommand = "exec",
                  .work_heading = "Post to poll",
                  .elapsed = elapsed,
                  .notes = session.director.notes()};
  for (const std::unique_ptr<Card>& card : session.machine.cards) account.devices.push_back(card->account);
  std::string report = elapsed == Time{}
                           ? "hcasim exec: no process opened a device, so no simulated time passed\n"
                           : account_text(account) + about_time;
  if (trace && elapsed == Time{}) {
    report += fmt::format("hcasim exec: {} was not written\n", trace->path());
  } else if (trace) {
    trace->commit();
  }
  return report;
}

}  // namespace

Outcome serve(const ServerOptions& options) {
  Launch launch{.command = options.command,
                .providers = {find_companion("libhcasim_exec.so", "libibverbs-dev")}};
  const NodeParams params = read_params(options.config, read_node_params);
  std::vector<NodeSpec> specs;
  std::vector<std::string> names;
  for (std::uint32_t index = 0; index < options.nodes; ++index) {
    names.push_back(fmt::format("mthca{}", index));
    specs.push_back({names.back(), params});
  }
  check_timeline_nodes(options.timeline, names);
  std::optional<OutputFile> trace;
  if (options.trace_path) trace.emplace(*options.trace_path);
  std::exception_ptr failure;
  TimelineRequest request = options.timeline;
  request.on_failure = [&](const std::exception_ptr& error) { failure = error; };
  const std::unique_ptr<Recorder> timeline =
      request.paths.empty() ? nullptr : make_timeline_recorder(request);
  const PrivateSocket socket;
  launch.environment[socket_variable] = socket.path();
  launch.environment[nodes_variable] = std::to_string(options.nodes);
  // Open MPI does not ask for devices unless libibverbs' sysfs has this folder.
  std::filesystem::create_directories(socket.folder() + "/class/infiniband");
  launch.environment["SYSFS_PATH"] = socket.folder();
  launch.folders = {socket.folder()};
  std::optional<ChildProcess> command;
  // Never destroyed: its threads stay blocked until the process ends.
  static Session* session = nullptr;
  session = new Session(specs, trace ? &*trace : nullptr, socket.listener());

  Time start;
  session->nodes.run([&] {
    bring_up(*session, options.config);
    start = sim_now();
    for (const std::unique_ptr<Card>& card : session->machine.cards) {
      if (timeline) timeline->attach(card->account.name, card->node.probe, start);
    }
    command.emplace(launch);
    allow_many_files();  // Each thread, context and channel of every program costs the server a few.
    session->director.run([&] {
      if (failure) std::rethrow_exception(failure);
      return command->ended().has_value();
    });
  });
  if (timeline) timeline->finish(sim_now());
  session->machine.trace.finish();
  return {command->wait(), close_run(*session, sim_now() - start, trace)};
}

}  // namespace hcasim::exec

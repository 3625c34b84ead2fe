#include "testbench/protocol/run_params.hpp"

#include <algorithm>

#include "base/params/schema.hpp"
#include "base/text.hpp"
#include "host_driver/verbs/srq.hpp"
#include "testbench/cluster/node_params.hpp"
#include "testbench/runner/known_modes.hpp"

namespace hcasim {
namespace {

ReplayParams read_replay_params(ParamReader& p) {
  return {
      .pace = p.choice<Pace>("workload.pace",
                             "When I/Os are issued: in a closed loop, at their recorded times, or in each "
                             "stream's own order with its waits and compute gaps",
                             {"max", "recorded", "dependent"}),
      .depth = p.count32("workload.depth", "I/Os that each client keeps in flight when the pace is max",
                         {1, 65536}),
      .speed = p.number("workload.speed", "Recorded times and compute gaps pass this many times faster", 1e-3,
                        1e9),
      .warmup =
          p.as(ParamKind::setting)
              .count("workload.warmup", "I/Os that finish before measuring starts", {0, 10'000'000'000}),
  };
}

ClusterParams read_cluster_params(ParamReader& p) {
  return {
      .clients = p.count32("workload.clients", "Client nodes of the one server; workload.ios is their total",
                           {1, max_nodes - 1}),
      .spread = p.choice<Spread>(
          "workload.spread",
          "Each client replays a whole trace, or they share out its processes, or its devices and threads",
          {"copy", "process", "device"}),
      .ranks_per_node = p.count32("workload.ranks_per_node",
                                  "Ranks of an MPI trace that share a host and its adapter", {1, 256}),
  };
}

ProtocolParams read_protocol_params(ParamReader& p) {
  return {
      .user_space = p.choice<bool>("protocol.space", "Where the client runs; it decides which modes apply",
                                   {"kernel", "user"}),
      .contiguous = p.as(ParamKind::workload)
                        .choice<bool>("workload.layout",
                                      "How a kernel buffer's pages lie in physical memory; in user space "
                                      "os.fragmentation decides",
                                      {"scattered", "contiguous"}),
      .polled =
          p.choice<bool>("protocol.completion", "How both ends learn of completions", {"interrupt", "poll"}),
      .connections =
          p.as(ParamKind::workload)
              .count32("workload.connections", "QPs between each client and the server", {1, 1024}),
      .slots = p.count32("protocol.slots", "Requests in flight on each connection", {1, 4096}),
      .max_transfer = p.size32("protocol.max_transfer", "Largest request; a larger I/O is split", {1, gib}),
      .max_chunks = p.count32("protocol.max_chunks", "Chunks that one request can name", {1, 1024}),
      .inline_limit =
          p.size32("protocol.inline_limit",
                   "An I/O of up to this size is copied into its message, and not registered", {0, mib}),
      .large_inline =
          p.flag("protocol.large_inline",
                 "The protocol allows larger I/Os to travel in messages too; if not, bounce is a what-if"),
      .serial_copies =
          p.flag("protocol.serial_copies",
                 "Each end makes a connection's copies one at a time, as a socket or an MPI rank does"),
      .header = p.as(ParamKind::cost)
                    .size32("protocol.header",
                            "Size of a request or reply without chunks or data; at least 32 B are sent",
                            {1, 4 * kib}),
      .io_cost = p.time("protocol.io_cost", "Client CPU time for each I/O"),
      .request_cost = p.time("protocol.request_cost", "Client CPU time to make each request"),
      .reply_cost = p.time("protocol.reply_cost", "Client CPU time to take in each reply"),
      .quantum =
          p.as(ParamKind::setting)
              .time("sim.quantum", "How far a thread may be ahead of the simulation when it posts a request"),
  };
}

void check_server_mode(std::string_view name, const Location& where) {
  std::vector<std::string> known{std::string(ServerParams::registered_once),
                                 std::string(ServerParams::same_as_client)};
  for (const ModeInfo& mode : known_modes()) known.emplace_back(mode.name);
  if (std::find(known.begin(), known.end(), lower_case(name)) == known.end())
    throw InputError(where, unknown_name("server mode", name, known));
}

BackgroundParams read_background_params(ParamReader& p) {
  const BackgroundParams background{
      .depth = p.count32(
          "background.depth",
          "RDMA reads that a neighbour keeps in flight from registered client memory; 0 for no neighbour",
          {0, 1024}),
      .size = p.size32("background.size", "Size of each background RDMA read", {1, 64 * mib}),
      .footprint = p.size("background.footprint", "Scattered memory that the background reads cycle through",
                          {page_size, gib}),
  };
  p.require(background.size <= background.footprint, {"background.size", "background.footprint"},
            "the footprint must hold one read");
  return background;
}

}  // namespace

ServerParams read_server_params(ParamReader& p) {
  return {
      .mode = lower_case(p.text(
          "server.mode", "How the server registers its own buffers: once, same (as the client), or a mode",
          check_server_mode)),
      .config = p.text("server.config",
                       "The server's adapter and host: same (as the client), a shipped config or a file"),
      .changes = p.text("server.set",
                        "Changes for the server alone: none, or KEY=VALUE with semicolons between several"),
      .shared_receives = p.count32(
          "server.srq", "Buffers of the server's shared receive queue; 0 for a queue on each connection",
          {0, Srq::max_depth}),
      .threads = p.count32("server.threads", "Requests that the server works on at once", {1, 4096}),
      .read_cost = p.time("server.read_cost", "Server CPU time for each read request"),
      .write_cost = p.time("server.write_cost", "Server CPU time for each write request"),
      .serial_write_cost =
          p.time("server.serial_write_cost",
                 "Further CPU time for each write request, under one lock for the whole server"),
      .one_write_per_file =
          p.flag("server.one_write_per_file", "The server takes the requests of one write one at a time"),
  };
}

RunParams read_run_params(ParamReader& p) {
  ParamReader workload = p.as(ParamKind::workload);
  return {.seed = read_seed(p),
          .generator = read_generator_params(workload),
          .buffers = read_buffer_params(workload),
          .replay = read_replay_params(workload),
          .cluster = read_cluster_params(workload),
          .protocol = read_protocol_params(p),
          .server = read_server_params(p),
          .background = read_background_params(workload)};
}

bool is_run_parameter(std::string_view name) {
  static const Schema declared = schema_of(read_run_params);
  return declared.find(name).has_value();
}

}  // namespace hcasim

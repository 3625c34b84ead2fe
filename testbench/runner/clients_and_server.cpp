// Any number of clients, each on a node of its own, and one server.

#include <fmt/core.h>

#include "base/params/reader.hpp"
#include "testbench/protocol/background.hpp"
#include "testbench/protocol/client.hpp"
#include "testbench/protocol/client_events.hpp"
#include "testbench/protocol/server.hpp"
#include "testbench/runner/known_modes.hpp"
#include "testbench/runner/scenario.hpp"
#include "testbench/runner/server_config.hpp"
#include "testbench/runner/what_if.hpp"

namespace hcasim {
namespace {

const ModeInfo* server_mode_of(const ServerParams& server, const ModeInfo& client_mode) {
  if (server.mode == ServerParams::registered_once) return nullptr;
  return server.mode == ServerParams::same_as_client ? &client_mode : &known_mode(server.mode, {});
}

class ClientsAndServer final : public Scenario, private Client::Observer {
 public:
  explicit ClientsAndServer(const RunSetup& setup)
      : setup_(setup), run_(setup.run), server_config_(server_config_of(setup.job.config)) {
    run_.server = read_params(server_config_, read_server_params);
    server_mode_ = server_mode_of(run_.server, setup.mode);
    if (server_mode_ != nullptr) server_lacks_ = missing_hardware(server_config_, *server_mode_);
    // The server must understand what the client's mode asks of it, such as a send that invalidates.
    server_config_ = with_hardware_for(std::move(server_config_), setup.mode);
    if (server_mode_ != nullptr) server_config_ = with_hardware_for(std::move(server_config_), *server_mode_);
  }

  std::vector<NodePlan> plan() const override {
    std::vector<NodePlan> nodes;
    nodes.reserve(client_count() + 1);
    for (std::uint32_t client = 0; client < client_count(); ++client)
      nodes.push_back(
          {client_count() == 1 ? "client" : fmt::format("client{}", client), "client", &setup_.config});
    nodes.push_back({"server", "server", &server_config_});
    return nodes;
  }

  void set_up(Cluster& cluster, std::deque<RunningNode>& nodes) override {
    nodes_ = &nodes;
    open_sides();
    connect();
    if (run_.background.depth != 0) background_.emplace(cluster, side_of(0), server_side(), run_.background);
    start_server();
    for (std::uint32_t client = 0; client < client_count(); ++client) start_client(client);
  }

  void play(const std::function<void(MeasuredIos)>& start_measuring) override {
    if (background_) background_->start([this] { return idle_until(); });
    if (run_.replay.warmup != 0) replay_all();
    for (ClientEvents& events : events_) events.end_warmup();
    if (background_) background_->start_measuring();
    const std::uint64_t depth =
        run_.replay.pace == Pace::max ? std::uint64_t{run_.replay.depth} * client_count() : 0;
    start_measuring({measured_ios(), depth, run_.replay.warmup != 0});
    replay_all();
  }

  void describe(RunResult& result) override {
    if (background_) result.background = background_->stop();
    if (result.what_if_reason.empty() && !server_lacks_.empty())
      result.what_if_reason =
          fmt::format("the server's {} needs {}, which its card lacks", server_mode_->name, server_lacks_);
    if (const std::string cause = server_->failure_cause(); !cause.empty())
      result.failure_cause = "on the server, " + cause;
    for (const Client& client : clients_) {
      const Requester& requester = client.requester();
      if (!requester.failure_cause().empty()) result.failure_cause = requester.failure_cause();
      if (result.what_if_reason.empty() && requester.sent_large_inline())
        result.what_if_reason = objection_to_large_inline(run_.protocol);
    }
    if (server_side().opens_sinks())
      result.notes.emplace_back(
          "on iWARP the server opens the sink of each RDMA read to remote write, so writes expose its memory "
          "too; "
          "--server-mode decides how much");
    if (server_mode_ == nullptr && server_side().local_mode() != nullptr)
      result.notes.emplace_back(
          "the server's tables have no room to register its data, so it uses the all-memory key");
    if (server_mode_ != nullptr && server_mode_->uses_windows &&
        run_.server.mode != ServerParams::same_as_client)
      result.notes.emplace_back(
          "the server binds no window, as a window has no local key: it uses the region that windows would "
          "be bound to");
  }

  std::uint64_t events_ended() const override {
    std::uint64_t ended = 0;
    for (const Client& client : clients_) ended += client.replay().events_ended();
    return ended;
  }

 private:
  std::uint32_t client_count() const { return run_.cluster.clients; }
  Side& side_of(std::uint32_t client) { return (*nodes_)[client].sides.front(); }
  Side& server_side() { return nodes_->back().sides.front(); }
  /// A client's part of a total.
  std::uint64_t share_of(std::uint64_t total, std::uint32_t client) const {
    return total / client_count() + (client < total % client_count() ? 1 : 0);
  }
  bool limits_each_copy() const { return setup_.config.setting("workload.ios").chosen_by_user; }

  std::uint64_t measured_ios() const {
    if (!setup_.job.trace) return run_.generator.ios;
    const std::uint64_t ios = setup_.job.trace->summary.ios();
    if (run_.cluster.spread != Spread::copy) return ios - run_.replay.warmup;
    const std::uint64_t of_all_copies = ios * client_count() - run_.replay.warmup;
    return limits_each_copy() ? std::min(of_all_copies, run_.generator.ios) : of_all_copies;
  }

  void open_sides() {
    const ConnectionShape shape = Client::shape_for(run_.protocol, setup_.mode, setup_.inline_capacity());
    for (std::uint32_t client = 0; client < client_count(); ++client) {
      RunningNode& node = (*nodes_)[client];
      node.node.call([&] { node.sides.emplace_back(*node.driver, node.config, run_.protocol, shape); });
    }
    // A server that registers once has its page cache, whatever its clients' buffers are like.
    ProtocolParams protocol = run_.protocol;
    if (server_mode_ == nullptr) {
      protocol.user_space = false;
      protocol.contiguous = false;
    }
    RunningNode& server = nodes_->back();
    server.node.call([&] {
      server.sides.emplace_back(*server.driver, server.config, protocol,
                                Server::shape_for(run_, setup_.inline_capacity()));
    });
  }

  void connect() {
    const std::uint32_t each = run_.protocol.connections;
    Node& server = nodes_->back().node;
    Connections& at_server = server_side().connections;
    for (std::uint32_t client = 0; client < client_count(); ++client) {
      Node& node = (*nodes_)[client].node;
      Connections& at_client = side_of(client).connections;
      node.call([&] {
        for (std::uint32_t i = 0; i < each; ++i)
          at_client.connect(i, at_server.address_of(client * each + i, server.lid));
      });
      server.call([&] {
        for (std::uint32_t i = 0; i < each; ++i)
          at_server.connect(client * each + i, at_client.address_of(i, node.lid));
      });
    }
  }

  void start_server() {
    const std::optional<RecordedWorkload>& trace = setup_.job.trace;
    const std::uint64_t largest_io =
        trace ? trace->summary.largest_io : static_cast<std::uint64_t>(run_.generator.size.largest());
    RunningNode& node = nodes_->back();
    Side& side = server_side();
    ServerData& data = data_.emplace(
        side, DataSets{.clients = client_count(),
                       .processes = trace ? std::max(trace->summary.processes, 1U) : 1,
                       .size = std::max(run_.buffers.footprint, largest_io),
                       .largest_request = std::min<std::uint64_t>(largest_io, run_.protocol.max_transfer)});
    if (setup_.assumes_buffers()) node.node.call([&] { data.populate(run_.buffers.footprint); });
    node.set_up([&] {
      if (server_mode_ == nullptr && data.register_once()) return;
      side.start_mode(server_mode_ != nullptr ? *server_mode_ : known_mode("all_physical", {}),
                      ModeRole::local, run_.server.threads);
    });
    server_.emplace(side, data, run_.server, setup_.instruments.verifier);
    node.result.footprint_bytes = data.footprint();
    node.locks = [this] { return std::vector<ResourceUse>{{"write_lock", server_->write_lock_held()}}; };
    node.mark_wait(true);  // Whenever it polls, it does so for its clients.
  }

  void start_client(std::uint32_t client) {
    RunningNode& node = (*nodes_)[client];
    Side& side = side_of(client);
    if (setup_.assumes_buffers() && run_.protocol.user_space)
      node.node.call([&] { side.memory.populate(0, AssumedBuffers::base, run_.buffers.footprint); });
    node.set_up([&] { side.start_mode(setup_.mode, ModeRole::remote, run_.protocol.total_slots()); });
    const std::uint64_t seed = seed_for(run_.seed, client);
    clients_.emplace_back(side, client, run_, seed, setup_.instruments, static_cast<Observer&>(*this));

    ClientEvents::Share share{.warmup_ios = share_of(run_.replay.warmup, client)};
    const std::optional<RecordedWorkload>& trace = setup_.job.trace;
    if (!trace || (run_.cluster.spread == Spread::copy && client_count() > 1 && limits_each_copy())) {
      share.measured_ios = share_of(run_.generator.ios, client);
    } else if (run_.cluster.spread != Spread::copy) {
      share = {.warmup_ios = run_.replay.warmup,
               .spread = run_.cluster.spread,
               .client = client,
               .clients = client_count()};
    }
    GeneratorParams generator = run_.generator;
    generator.ios += run_.replay.warmup;
    events_.emplace_back(trace ? open_trace(trace->input) : generate_ios(generator, seed), share);
  }

  void replay_all() {
    for (std::uint32_t client = 0; client < client_count(); ++client)
      clients_[client].replay().start(events_[client]);
    for (Client& client : clients_) client.replay().wait();
  }

  Time idle_until() const {
    Time next = Time::never();
    for (const Client& client : clients_) next = std::min(next, client.replay().idle_until());
    return next == Time::never() ? sim_now() : next;
  }

  void on_io_start(std::uint32_t client, const Requester::Io& io) override {
    Verifier* verifier = setup_.instruments.verifier;
    if (verifier == nullptr) return;
    // Each piece of a scatter list has pages of its own, and kernel buffers come round again.
    const std::uint64_t span = io.event.size + 3 * page_size * io.event.layout.size();
    const std::uint64_t alias =
        run_.protocol.user_space ? 0 : side_of(client).platform.memory_map().kernel_buffers().length;
    verifier->occupy(io.transfer, {client, {io.subject}, span, alias});
    verifier->occupy(io.transfer, data_->place_of(client, io.subject, io.event.size));
  }

  void on_io_end(std::uint32_t client, const Requester::Io& io) override {
    Verifier* verifier = setup_.instruments.verifier;
    if (verifier == nullptr) return;
    verifier->vacate(io.transfer, client);
    verifier->vacate(io.transfer, data_->place_of(client, io.subject, io.event.size).space);
    verifier->close(io.transfer);
  }

  void on_call(std::uint32_t client, const Event& call) override { server_->mirror(client, call); }
  void on_wait(std::uint32_t client, bool begins) override { (*nodes_)[client].mark_wait(begins); }

  const RunSetup& setup_;
  RunParams run_;
  Config server_config_;
  const ModeInfo* server_mode_ = nullptr;  ///< Null if it registers once.
  std::string server_lacks_;
  std::deque<RunningNode>* nodes_ = nullptr;
  std::optional<BackgroundStream> background_;
  std::optional<ServerData> data_;
  std::optional<Server> server_;
  std::deque<Client> clients_;
  std::deque<ClientEvents> events_;
};

}  // namespace

std::unique_ptr<Scenario> clients_and_server(const RunSetup& setup) {
  return std::make_unique<ClientsAndServer>(setup);
}

}  // namespace hcasim

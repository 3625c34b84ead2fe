#include "tests/host_driver/bench.hpp"

#include "base/params/reader.hpp"

namespace hcasim::test {
namespace {

std::function<void(Cluster&)> bench_director(const Config& config, const BenchOptions& options,
                                             const std::function<void(Bench&)>& body) {
  return [&](Cluster& nodes) {
    // It outlives the thread, because interrupts and the probe still refer to it.
    static std::optional<Bench> bench;
    nodes.client().call([&] { body(bench.emplace(nodes, config, options)); });
  };
}

}  // namespace

Data pattern(std::size_t length, std::uint64_t seed) {
  Data data(length);
  for (std::size_t i = 0; i < length; ++i) data[i] = static_cast<std::byte>(seed + i + i / 251);
  return data;
}

BenchSide::BenchSide(Platform& platform, const Config& config, const BenchOptions& options)
    : driver(platform, read_params(config, read_driver_params)),
      process(options.user_space ? std::make_unique<AddressSpace>(driver) : nullptr),
      pd(*ProtectionDomain::create(driver, process.get())) {
  const QpCapacity capacity{
      .send_depth = options.send_depth, .receive_depth = 8, .max_gather = 2, .max_inline = 28};
  progress.emplace(driver, options.progress,
                   options.connections * (capacity.send_depth + capacity.receive_depth));
  for (std::uint32_t i = 0; i < options.connections; ++i)
    endpoints.push_back(std::make_unique<Endpoint>(*progress, *pd, capacity));
}

Bench::Bench(Cluster& nodes, const Config& settings, const BenchOptions& options)
    : config(settings), nodes_(nodes) {
  nodes.client().probe.listen(*this);
  nodes.client().platform.on_mmio_write = [this](Bar bar, std::uint64_t offset, ConstBytes data) {
    writes_.push_back({bar, offset, {data.begin(), data.end()}});
  };
  client.emplace(platform(), config, options);
  on_server([&] {
    server.emplace(nodes.server().platform, config, BenchOptions{.connections = options.connections});
  });
  for (std::size_t i = 0; i < options.connections; ++i) reconnect(i);
}

std::vector<Bench::Write> Bench::take_writes(Bar bar) {
  std::erase_if(writes_, [&](const Write& write) { return write.bar != bar; });
  return std::exchange(writes_, {});
}

Names Bench::commands_of(const std::function<void()>& action) {
  commands_.clear();
  writes_.clear();
  action();
  return take_commands();
}

Data Bench::load(BusAddress address, std::size_t length) {
  Data data(length);
  platform().load(address, data);
  return data;
}

void Bench::on_server(const std::function<void()>& body) {
  platform().settle();
  const ThreadId caller = platform().this_thread();
  bool done = false;
  nodes_.server().start("peer", [&] {
    body();
    nodes_.server().platform.settle();
    done = true;
    platform().wake(caller);
  });
  while (!done) platform().sleep("the peer");
}

void Bench::in_parallel(std::uint32_t threads, const std::function<void(std::uint32_t)>& body) {
  Semaphore finished(platform(), 0);
  for (std::uint32_t i = 0; i < threads; ++i) {
    platform().spawn("worker", [&, i] {
      body(i);
      finished.release(1);
    });
  }
  finished.acquire(threads, "the workers");
}

void Bench::reconnect(std::size_t connection) {
  Endpoint& remote = *server->endpoints[connection];
  endpoint(connection).connect(remote.number());
  on_server([&] { remote.connect(endpoint(connection).number()); });
}

Syndrome Bench::peer_rdma(WqeOpcode opcode, Key key, VirtualAddress iova, Data& data,
                          std::size_t connection) {
  Syndrome status = Syndrome::none;
  on_server([&] {
    const DmaMemory memory = server->driver.frames().allocate_dma(data.size());
    nodes_.server().platform.store(memory.address(), data);
    const Chunk own{
        server->pd->local_key(), {memory.address().value}, static_cast<std::uint32_t>(data.size())};
    const SendCallback note{
        [](void* into, const Completion& done) { *static_cast<Syndrome*>(into) = done.status; }, &status};
    Endpoint& peer = *server->endpoints[connection];
    peer.wait(peer.post({.opcode = opcode, .gather = {&own, 1}, .key = key, .address = iova}, note));
    nodes_.server().platform.load(memory.address(), data);
  });
  if (status != Syndrome::none) reconnect(connection);
  return status;
}

Syndrome Bench::peer_write(Key key, VirtualAddress iova, const Data& data, std::size_t connection) {
  Data copy = data;
  return peer_rdma(WqeOpcode::rdma_write, key, iova, copy, connection);
}

std::optional<Data> Bench::peer_read(Key key, VirtualAddress iova, std::size_t length,
                                     std::size_t connection) {
  Data data(length);
  if (peer_rdma(WqeOpcode::rdma_read, key, iova, data, connection) != Syndrome::none) return std::nullopt;
  return data;
}

bool Bench::execute(SendRequest request) {
  request.signalled = true;
  const bool executed = endpoint().wait(endpoint().post(request));
  if (!executed) reconnect();
  return executed;
}

void on_bench(const BenchOptions& options, const std::function<void(Bench&)>& body) {
  CAPTURE(options.adapter, options.settings, options.user_space);
  const Config config = config_of(options.adapter, options.settings);
  on_nodes(config, bench_director(config, options, body));
}

Names failures_on_bench(const BenchOptions& options, const std::function<void(Bench&)>& body) {
  const Config config = config_of(options.adapter, options.settings);
  return failures_on_nodes(config, bench_director(config, options, body));
}

}  // namespace hcasim::test

#include "testbench/experiments/bench_pair.hpp"

#include <fmt/core.h>

#include "base/params/reader.hpp"
#include "testbench/experiments/bench_params.hpp"

namespace hcasim {

void expect_done(Errno error, std::string_view verb) {
  if (error != Errno::ok)
    throw InputError({}, fmt::format("{} answers {} with this size and config", verb, name_of(error)));
}

BenchHost::BenchHost(Node& own_node, const Config& config)
    : node(own_node),
      platform(node.platform),
      driver(platform, read_params(config, read_driver_params)),
      pd(expect_made(ProtectionDomain::create(driver), "alloc_pd")) {}

std::vector<Extent> BenchHost::take_pages(std::uint64_t bytes) {
  const Extent buffers = platform.memory_map().kernel_buffers();
  std::vector<Extent> pages;
  for (std::uint64_t done = 0; done < bytes; done += page_size, taken_ += 2 * page_size) {
    if (taken_ + page_size > buffers.length)
      throw InputError({}, "host.memory is too small for buffers of this size");
    pages.push_back({buffers.address + taken_, std::min(page_size, bytes - done)});
  }
  driver.dma().map(pages);
  return pages;
}

BenchEnd::BenchEnd(BenchHost& own_host, std::uint64_t buffer_size, std::uint32_t depth,
                   std::uint32_t max_inline)
    : host(own_host),
      pages(host.take_pages(buffer_size)),
      region(expect_made(
          reg_phys_mr(*host.pd, pages, bench_iova,
                      Access::local_write | Access::remote_read | Access::remote_write | Access::bind),
          "reg_phys_mr")),
      send_cq(expect_made(Cq::create(host.driver, depth), "create_cq")),
      receive_cq(expect_made(Cq::create(host.driver, depth), "create_cq")),
      qp(expect_made(Qp::create(*host.pd, *send_cq, *receive_cq,
                                {.send_depth = depth, .receive_depth = depth, .max_inline = max_inline}),
                     "create_qp")) {}

void BenchEnd::post(SendRequest request) const {
  request.signalled = true;
  expect_done(qp->post_send(request), "post_send");
}

void BenchEnd::post(WqeOpcode opcode, const Chunk& local, const Chunk& remote) const {
  post({.opcode = opcode, .gather = {&local, 1}, .key = remote.key, .address = remote.iova});
}

void BenchEnd::post_receive(const Chunk& buffer) const {
  expect_done(qp->post_receive(ReceiveRequest{.scatter = {&buffer, 1}}), "post_recv");
}

bool BenchEnd::try_completion(Cq& cq) {
  Completion completion;
  if (cq.poll({&completion, 1}) == 0) return false;
  invariant(completion.ok(), "a work request of the experiment failed");
  return true;
}

void BenchEnd::await_completion(Cq& cq) const {
  host.platform.settle();
  while (!try_completion(cq)) host.platform.spin_on(cq.memory(), "a completion");
}

Cluster& make_bench_nodes(const Config& config, bool move_payload, std::uint32_t clients) {
  static Cluster* nodes = nullptr;
  invariant(nodes == nullptr, "a process can simulate only once");
  NodeParams params = read_params(config, read_node_params);
  params.adapter.move_payload = move_payload;
  std::vector<NodeSpec> specs;
  specs.reserve(clients + 1);
  for (std::uint32_t client = 0; client < clients; ++client)
    specs.push_back({clients == 1 ? "client" : fmt::format("client{}", client), params});
  specs.push_back({"server", params});
  nodes = new Cluster(specs);
  return *nodes;
}

void BenchPair::run(const Config& config, bool move_payload,
                    const std::function<void(BenchPair&)>& director) {
  static BenchPair* pair = nullptr;
  Cluster& nodes = make_bench_nodes(config, move_payload);
  nodes.run([&] {
    pair = new BenchPair(nodes, config);
    director(*pair);
  });
}

BenchPair::BenchPair(Cluster& nodes, const Config& config) {
  nodes.client().call([&] { client_ = std::make_unique<BenchHost>(nodes.client(), config); });
  if (read_params(config, read_bench_params).loopback) return;
  nodes.server().call([&] { server_ = std::make_unique<BenchHost>(nodes.server(), config); });
}

BenchConnection& BenchPair::connect(std::uint64_t buffer_size, std::uint32_t depth,
                                    std::uint32_t max_inline) {
  BenchConnection& ends = *connections_.emplace_back(std::make_unique<BenchConnection>());
  const auto join = [](const BenchEnd& end, const BenchEnd& peer) {
    end.host.node.call([&] {
      QpAttributes attributes = default_qp_attributes(end.host.driver.params(), peer.qp->number());
      attributes.remote_lid = peer.host.node.lid;
      expect_done(end.qp->connect(attributes), "modify_qp");
    });
  };
  client_->node.call(
      [&] { ends.client = std::make_unique<BenchEnd>(*client_, buffer_size, depth, max_inline); });
  server().node.call(
      [&] { ends.server = std::make_unique<BenchEnd>(server(), buffer_size, depth, max_inline); });
  join(*ends.client, *ends.server);
  join(*ends.server, *ends.client);
  return ends;
}

}  // namespace hcasim

#include "tests/model/wired.hpp"

#include "base/params/reader.hpp"

namespace hcasim::test {

WiredEnd::WiredEnd(Node& host, const Config& config) : node(host) {
  on([&] {
    driver = new Driver(node.platform, read_params(config, read_driver_params));
    pd = *ProtectionDomain::create(*driver);
    cq = *Cq::create(*driver, 1024);
    qp = *Qp::create(*pd, *cq, *cq, {.max_gather = 4, .max_scatter = 2, .max_inline = 64});
    qp->on_event([this](EventType event) { events.push_back(event); });
    buffer = driver->frames().allocate_dma(mib);
    region = *get_dma_mr(*pd, all_rights);
  });
}

QpAttributes WiredEnd::path_to(const WiredEnd& peer, const Qp& remote) const {
  QpAttributes attributes = default_qp_attributes(driver->params(), remote.number());
  attributes.remote_lid = peer.node.lid;
  return attributes;
}

Qp& WiredEnd::new_qp(const QpCapacity& capacity) const {
  Qp* made = nullptr;
  on([&] { made = (*Qp::create(*pd, *cq, *cq, capacity)).release(); });
  return *made;
}

void WiredEnd::connect(Qp& own, const WiredEnd& peer, const Qp& remote) const {
  on([&] { invariant(own.connect(path_to(peer, remote)) == Errno::ok, "a QP did not connect"); });
}

void WiredEnd::fill(std::uint32_t offset, std::uint32_t length, int value) const {
  node.platform.store(buffer.address() + offset, std::vector(length, static_cast<std::byte>(value)));
}

std::size_t WiredEnd::count(std::uint32_t offset, std::uint32_t length, int value) const {
  std::vector<std::byte> bytes(length);
  node.platform.load(buffer.address() + offset, bytes);
  return static_cast<std::size_t>(std::count(bytes.begin(), bytes.end(), static_cast<std::byte>(value)));
}

void WiredEnd::post(const std::vector<SendRequest>& requests) const {
  on([&] { invariant(qp->post_send(requests).error == Errno::ok, "post_send failed"); });
}

void WiredEnd::receive(Chunk into, std::uint64_t id) const {
  on([&] { invariant(qp->post_receive({id, {&into, 1}}) == Errno::ok, "post_receive failed"); });
}

Completion WiredEnd::next() const {
  Completion completion;
  on([&] {
    while (cq->poll({&completion, 1}) == 0) node.platform.spin_on(cq->memory(), "a completion");
  });
  return completion;
}

Syndrome WiredEnd::rdma(WqeOpcode opcode, Chunk remote) const {
  const Chunk local = chunk(0, remote.length);
  post({{.opcode = opcode,
         .signalled = true,
         .gather = {&local, 1},
         .key = remote.key,
         .address = remote.iova}});
  return next().status;
}

Status WiredEnd::command(const Command& command, ConstBytes input, Bytes output) const {
  Status status{};
  on([&] { status = driver->commands().run(command, input, output).status; });
  return status;
}

void rewire(WiredEnd& a, WiredEnd& b, const std::function<void(QpAttributes&)>& adjust) {
  for (WiredEnd* end : {&a, &b}) {
    end->on([&] {
      const WiredEnd& peer = end == &a ? b : a;
      QpAttributes attributes = end->path_to(peer, *peer.qp);
      if (adjust) adjust(attributes);
      end->qp->modify(QpState::reset);
      invariant(end->qp->connect(attributes) == Errno::ok, "a QP did not connect");
    });
  }
}

std::vector<WiredEnd*> bring_up(Cluster& nodes, const Config& config) {
  // Left to the end of the process: a verb's object can be destroyed only on its own node.
  std::vector<WiredEnd*> ends;
  ends.reserve(nodes.size());
  for (std::uint32_t i = 0; i < nodes.size(); ++i) ends.push_back(new WiredEnd(nodes.node(i), config));
  return ends;
}

void on_wired(const std::string& adapter, const std::vector<std::string>& overrides,
              const std::function<void(WiredEnd&, WiredEnd&)>& body) {
  const Config config = config_of(adapter, overrides);
  on_nodes(config, [&](Cluster& nodes) {
    const std::vector<WiredEnd*> ends = bring_up(nodes, config);
    rewire(*ends[0], *ends[1]);
    body(*ends[0], *ends[1]);
  });
}

}  // namespace hcasim::test

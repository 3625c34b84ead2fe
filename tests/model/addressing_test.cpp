#include "examples/embed/bare_driver.hpp"
#include "tests/model/times.hpp"
#include "tests/model/wired.hpp"

namespace hcasim::test {
namespace {

Time link_time(const Cluster& nodes, std::uint32_t node) { return nodes.resources(node).back().busy; }

/// The driver has no word for the loopback bit, so this takes a connected QP through its states again.
void set_loopback_bit(const WiredEnd& end) {
  constexpr std::uint8_t from_any_state = 3;
  QpContext context;
  end.on([&] { context = *end.qp->query(); });
  context.loopback = true;
  std::array<std::byte, qp_context_offset + QpContext::size> mailbox{};
  encode_into(Bytes(mailbox).subspan(qp_context_offset), context);
  const std::uint32_t qpn = raw(end.qp->number());
  SIM_EQUAL(end.command({Opcode::ERR2RST, qpn, from_any_state}), Status::ok);
  for (const Opcode step : {Opcode::RST2INIT, Opcode::INIT2RTR, Opcode::RTR2RTS})
    SIM_EQUAL(end.command({step, qpn}, mailbox), Status::ok);
}

}  // namespace

TEST_CASE("a request to a LID that nobody has fails when its retries have run out") {
  const Config config = config_of("tavor");
  on_cluster(config, GENERATE(2, 3), [&](Cluster& nodes) {
    const std::vector<WiredEnd*> ends = bring_up(nodes, config);
    WiredEnd& a = *ends[0];
    WiredEnd& b = *ends[1];
    rewire(a, b, [](QpAttributes& attributes) {
      attributes.remote_lid = Lid{99};
      attributes.ack_timeout = 10;
      attributes.retries = 2;
    });
    a.fill(0, 8, 1);
    const Time posted = sim_now();
    SIM_EQUAL(a.rdma(WqeOpcode::rdma_write, b.chunk(0, 8)), Syndrome::retries_exhausted);
    const Time beyond_three_tries = sim_now() - posted - ns(4096 << 10) * 3;
    SIM_CHECK(beyond_three_tries > us(0) && beyond_three_tries < us(20) * 3);  // Each is really sent.
    SIM_EQUAL(b.count(0, 8, 1), 0U);
  });
}

TEST_CASE("a QP does not answer a stranger that has its peer's QP number") {
  const Config config = config_of("arbel");
  on_cluster(config, 3, [&](Cluster& nodes) {
    const std::vector<WiredEnd*> ends = bring_up(nodes, config);
    WiredEnd& target = *ends[0];
    WiredEnd& peer = *ends[1];
    WiredEnd& stranger = *ends[2];
    rewire(target, peer);
    stranger.connect(*stranger.qp, target, *target.qp);
    SIM_EQUAL(stranger.qp->number(), peer.qp->number());
    SIM_EQUAL(stranger.rdma(WqeOpcode::rdma_write, target.chunk(0, 8)), Syndrome::retries_exhausted);
    SIM_EQUAL(peer.rdma(WqeOpcode::rdma_write, target.chunk(0, 8)), Syndrome::none);
  });
}

TEST_CASE("a QP reaches its own adapter by its LID or by the loopback bit, and uses no cable") {
  const bool by_bit = GENERATE(false, true);
  const Config config = config_of(GENERATE("tavor", "arbel"));
  on_cluster(config, GENERATE(2, 3), [&](Cluster& nodes) {
    const std::vector<WiredEnd*> ends = bring_up(nodes, config);
    WiredEnd& a = *ends[0];
    a.connect(*a.qp, by_bit ? *ends[1] : a, *a.qp);
    if (by_bit) set_loopback_bit(a);

    a.fill(0, 100'000, 7);
    SIM_EQUAL(a.rdma(WqeOpcode::rdma_write, a.chunk(200'000, 100'000)), Syndrome::none);
    SIM_EQUAL(a.count(200'000, 200'000, 7), 100'000U);
    a.fill(400'000, 50'000, 9);
    SIM_EQUAL(a.rdma(WqeOpcode::rdma_read, a.chunk(400'000, 50'000)), Syndrome::none);
    SIM_EQUAL(a.count(0, 100'000, 9), 50'000U);
    SIM_EQUAL(link_time(nodes, 0), us(0));
  });
}

TEST_CASE("adapters on a plain cable reach each other with no LID and no INIT_IB") {
  const Config config = config_of("tavor");
  in_child([&] {
    example::Board left("left", read_params(config, read_adapter_params));
    example::Board right("right", read_params(config, read_adapter_params));
    Link cable("cable", read_params(config, read_link_params), left.probe, right.probe);
    cable.connect(left.adapter, right.adapter);
    constexpr std::uint64_t page = 0x10000;
    std::fill_n(&left.ram[page], page_size, std::byte{1});
    std::optional<Syndrome> outcome;
    sc_core::sc_spawn([&] {
      example::BareDriver sender(left);
      example::BareDriver receiver(right);
      const Key source = sender.register_pages({page});
      outcome = sender.rdma_write(source, receiver.register_pages({page}), page_size);
    });
    sc_core::sc_start(to_sc(us(100'000)));
    SIM_CHECK(outcome == Syndrome::none);
    SIM_CHECK(std::equal(&left.ram[page], &left.ram[page + page_size], &right.ram[page]));
  });
}

TEST_CASE("adapters that have no LID reach each other even if their QPs name one") {
  on_wired("tavor", {}, [](WiredEnd& a, WiredEnd& b) {
    for (WiredEnd* end : {&a, &b}) end->node.adapter.assign_lid(Lid::permissive);
    SIM_EQUAL(a.rdma(WqeOpcode::rdma_write, b.chunk(0, 8)), Syndrome::none);
    SIM_EQUAL(a.rdma(WqeOpcode::rdma_read, b.chunk(0, 8)), Syndrome::none);
  });
}

TEST_CASE("three writers share the cable of their target evenly, and all their bytes land") {
  // 128 packets with 52 bytes of overhead each, at 250 bytes a microsecond.
  constexpr std::uint32_t length = 256 * kib;
  constexpr Time packet = ns((2048 + 52) * 4);
  const Config config = config_of("arbel", {"link.rate=2Gbit/s", "link.packet_overhead=52B", "link.mtu=2KiB",
                                            "sim.burst=2KiB", "switch.buffer=8KiB"});
  on_cluster(config, 4, [&](Cluster& nodes) {
    const std::vector<WiredEnd*> ends = bring_up(nodes, config);
    WiredEnd& target = *ends[3];
    for (int i = 0; i < 3; ++i) {
      Qp& served = target.new_qp();
      target.connect(served, *ends[i], *ends[i]->qp);
      ends[i]->connect(*ends[i]->qp, target, served);
      ends[i]->fill(0, length, i + 1);
    }
    const Time began = sim_now();
    for (int i = 0; i < 3; ++i) {
      const Chunk local = ends[i]->chunk(0, length);
      ends[i]->post({{.opcode = WqeOpcode::rdma_write,
                      .signalled = true,
                      .gather = {&local, 1},
                      .key = target.region.key(),
                      .address = target.chunk(i * length, length).iova}});
    }
    for (int i = 0; i < 3; ++i) {
      SIM_CHECK(ends[i]->next().ok());
      SIM_CHECK(sim_now() - began > packet * (3 * 128 - 3));
      SIM_EQUAL(target.count(i * length, length, i + 1), length);
    }
    const Time beyond_the_wire = sim_now() - began - packet * 3 * 128;
    SIM_CHECK(beyond_the_wire > us(0) && beyond_the_wire < us(15));
  });
}

}  // namespace hcasim::test

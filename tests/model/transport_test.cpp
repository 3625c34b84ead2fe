#include "tests/model/wired.hpp"

namespace hcasim::test {

using enum WqeOpcode;

TEST_CASE("send, RDMA write and RDMA read move their bytes and no others") {
  on_wired(GENERATE("tavor", "arbel", "sinai"), {}, [](WiredEnd& a, WiredEnd& b) {
    a.fill(0, 100'000, 7);
    SIM_EQUAL(a.rdma(rdma_write, b.chunk(1, 100'000)), Syndrome::none);
    SIM_EQUAL(b.count(0, 200'000, 7), 100'000U);
    SIM_EQUAL(b.count(1, 100'000, 7), 100'000U);

    b.fill(300'000, 70'000, 9);
    SIM_EQUAL(a.rdma(rdma_read, b.chunk(300'000, 70'000)), Syndrome::none);
    SIM_EQUAL(a.count(0, 100'000, 9), 70'000U);

    b.receive(b.chunk(500'000, 8000), 42);
    const std::array parts{a.chunk(0, 3000), a.chunk(80'000, 2000)};
    a.post({{.opcode = send_immediate, .gather = parts, .immediate = 0xABCD}});
    const Completion received = b.next();
    SIM_CHECK(received.id == 42 && received.byte_count == 5000 && received.immediate == 0xABCD);
    SIM_CHECK(b.count(500'000, 3000, 9) == 3000 && b.count(503'000, 5000, 7) == 2000);
  });
}

TEST_CASE("a send is retried until the receiver is ready, and what follows it keeps its order") {
  on_wired(GENERATE("tavor", "arbel"), {}, [](WiredEnd& a, WiredEnd& b) {
    a.fill(0, 64, 1);
    const Chunk data = a.chunk(0, 64);
    a.post({{.gather = {&data, 1}},
            {.opcode = rdma_write,
             .signalled = true,
             .gather = {&data, 1},
             .key = b.region.key(),
             .address = b.chunk(4096, 64).iova}});
    Cluster::pass(Time::from_us(1000));
    SIM_CHECK(a.node.probe.counted(Counter::rnr_retries) >= 2);
    SIM_EQUAL(b.count(4096, 64, 1), 0U);
    b.receive(b.chunk(0, 64));
    SIM_CHECK(b.next().ok() && a.next().ok());
    SIM_EQUAL(b.count(0, 8192, 1), 128U);
  });
}

TEST_CASE("not-ready retries run out, and so do retries to a QP that does not answer") {
  on_wired("tavor", {}, [](WiredEnd& a, WiredEnd& b) {
    rewire(a, b, [](QpAttributes& attributes) { attributes.rnr_retries = 2; });
    a.post({{}});
    SIM_EQUAL(a.next().status, Syndrome::rnr_retries_exhausted);
    SIM_EQUAL(a.node.probe.counted(Counter::rnr_retries), 2U);

    rewire(a, b, [](QpAttributes& attributes) { attributes.ack_timeout = 10, attributes.retries = 1; });
    b.on([&] { b.qp->modify(QpState::reset); });
    const Time posted = sim_now();
    SIM_EQUAL(a.rdma(rdma_write, b.chunk(0, 8)), Syndrome::retries_exhausted);
    SIM_CHECK(sim_now() - posted >= Time::from_ns(2 * 4096 * 1024));
  });
}

TEST_CASE("a bad rkey puts both QPs in the error state, and flushes what follows") {
  on_wired(GENERATE("tavor", "arbel"), {}, [](WiredEnd& a, WiredEnd& b) {
    b.receive(b.chunk(0, 64));
    const Chunk data = a.chunk(0, 64);
    a.post({{.opcode = rdma_write,
             .signalled = true,
             .gather = {&data, 1},
             .key = b.region.key(),
             .address = b.chunk(0, 64).iova},
            {.opcode = rdma_write, .gather = {&data, 1}, .key = {b.region.key().value ^ 0x4000'0000}},
            {.gather = {&data, 1}}});
    SIM_EQUAL(a.next().status, Syndrome::none);
    SIM_EQUAL(a.next().status, Syndrome::remote_access);
    SIM_EQUAL(a.next().status, Syndrome::flushed);
    SIM_EQUAL(b.next().status, Syndrome::flushed);
    SIM_EQUAL(a.rdma(rdma_write, b.chunk(0, 8)), Syndrome::flushed);
    Cluster::pass(Time::from_us(100));
    SIM_CHECK(b.events == std::vector{EventType::access_violation});
    rewire(a, b);
    SIM_EQUAL(a.rdma(rdma_write, b.chunk(0, 8)), Syndrome::none);
  });
}

TEST_CASE("a local fault gives its CQE even if the WQE is not signalled") {
  on_wired("tavor", {}, [](WiredEnd& a, WiredEnd& b) {
    const Chunk unknown{{0x1234'5678}, {0}, 64};
    const Chunk data = a.chunk(0, 64);
    a.post({{.gather = {&unknown, 1}}});
    SIM_EQUAL(a.next().status, Syndrome::local_protection);

    rewire(a, b);
    b.receive(unknown);
    a.post({{.gather = {&data, 1}}});
    SIM_EQUAL(b.next().status, Syndrome::local_protection);
    SIM_EQUAL(a.next().status, Syndrome::remote_operation);

    rewire(a, b);
    b.receive(b.chunk(0, 63));
    a.post({{.gather = {&data, 1}}});
    SIM_EQUAL(b.next().status, Syndrome::local_length);
    SIM_EQUAL(a.next().status, Syndrome::remote_invalid_request);
  });
}

TEST_CASE("each protection check refuses the access that breaks it alone") {
  on_wired(GENERATE("tavor", "sinai"), {}, [](WiredEnd& a, WiredEnd& b) {
    const auto region = [&](ProtectionDomain& pd, Access rights) {
      Key key;
      const Extent memory{b.buffer.address() + 512, 5000};
      b.on([&] { key = (new MemoryRegion(*reg_phys_mr(pd, {&memory, 1}, {0x7000'0200}, rights)))->key(); });
      return key;
    };
    const auto outcome = [&](WqeOpcode opcode, Chunk remote) {
      rewire(a, b);
      return a.rdma(opcode, remote);
    };
    ProtectionDomain* other = nullptr;
    b.on([&] { other = (*ProtectionDomain::create(*b.driver)).release(); });
    const Key writable = region(*b.pd, Access::remote_write);

    SIM_EQUAL(outcome(rdma_write, {writable, {0x7000'0200}, 5000}), Syndrome::none);
    SIM_EQUAL(outcome(rdma_write, {writable, {0x7000'01FF}, 1}), Syndrome::remote_access);
    SIM_EQUAL(outcome(rdma_write, {writable, {0x7000'0201}, 5000}), Syndrome::remote_access);
    SIM_EQUAL(outcome(rdma_read, {writable, {0x7000'0200}, 1}), Syndrome::remote_access);
    SIM_EQUAL(outcome(rdma_write, {region(*b.pd, Access::remote_read), {0x7000'0200}, 1}),
              Syndrome::remote_access);
    SIM_EQUAL(outcome(rdma_write, {region(*other, all_rights), {0x7000'0200}, 1}), Syndrome::remote_access);
    SIM_EQUAL(outcome(rdma_write, {{0xDEAD}, {0}, 0}), Syndrome::none);  // No bytes, so no check.

    rewire(a, b, [](QpAttributes& attributes) { attributes.rights = Access::remote_read; });
    SIM_EQUAL(a.rdma(rdma_write, {writable, {0x7000'0200}, 1}), Syndrome::remote_access);
  });
}

TEST_CASE("the limit on outstanding reads serialises them, and exceeding the responder's is an error") {
  on_wired("arbel", {"link.latency=50us"}, [](WiredEnd& a, WiredEnd& b) {
    const Chunk sink = a.chunk(0, 4096);
    std::vector<SendRequest> reads(
        4, {.opcode = rdma_read, .gather = {&sink, 1}, .key = b.region.key(), .address = b.chunk(0, 1).iova});
    reads.back().signalled = true;
    const auto round_trips = [&](std::uint32_t limit) {
      rewire(a, b, [&](QpAttributes& attributes) { attributes.requester_reads = limit; });
      const Time posted = sim_now();
      a.post(reads);
      a.next();
      return (sim_now() - posted).ps / Time::from_us(100).ps;
    };
    SIM_EQUAL(round_trips(1), 4);
    SIM_EQUAL(round_trips(2), 2);
    SIM_EQUAL(round_trips(4), 1);

    rewire(a, b, [](QpAttributes& attributes) { attributes.responder_reads = 1; });
    a.post(reads);
    SIM_EQUAL(a.next().status, Syndrome::remote_invalid_request);
  });
}

TEST_CASE("only with the fence bit does a write carry what the read before it fetched") {
  const bool fence = GENERATE(false, true);
  on_wired("tavor", {}, [&](WiredEnd& a, WiredEnd& b) {
    b.fill(0, 64, 5);
    const Chunk local = a.chunk(0, 64);
    a.post(
        {{.opcode = rdma_read, .gather = {&local, 1}, .key = b.region.key(), .address = b.chunk(0, 64).iova},
         {.opcode = rdma_write,
          .signalled = true,
          .fence = fence,
          .gather = {&local, 1},
          .key = b.region.key(),
          .address = b.chunk(64, 64).iova}});
    a.next();
    SIM_EQUAL(b.count(64, 64, 5), fence ? 64U : 0U);
    SIM_EQUAL(a.node.probe.counted(Counter::fence_stalls), fence ? 1U : 0U);
  });
}

TEST_CASE("a long write takes the time of the slowest stage") {
  // 1 MiB in 512 packets with 52 bytes of overhead each, at 250 bytes a microsecond.
  on_wired("arbel", {"link.rate=2Gbit/s", "link.packet_overhead=52B"}, [](WiredEnd& a, WiredEnd& b) {
    const Time posted = sim_now();
    a.rdma(rdma_write, b.chunk(0, mib));
    const double beyond_the_wire = (sim_now() - posted).us() - 512 * (2048 + 52) / 250.0;
    SIM_CHECK(beyond_the_wire > 0 && beyond_the_wire < 15);
  });
}

}  // namespace hcasim::test

// What Linux's driver relies on and ours might do without.
#include "tests/model/times.hpp"
#include "tests/model/wired.hpp"

namespace hcasim::test {
namespace {

std::size_t errors_in_ring(const WiredEnd& end, std::size_t entries) {
  std::vector<std::byte> ring(entries * Cqe::size);
  end.node.platform.load(end.cq->memory().address, ring);
  std::size_t errors = 0;
  for (std::size_t i = 0; i < entries; ++i) {
    if (decode<Cqe>(ConstBytes(ring).subspan(i * Cqe::size, Cqe::size)).failed()) ++errors;
  }
  return errors;
}

}  // namespace

TEST_CASE("the bits of a QP's number above the table's size are no part of its index") {
  on_wired(GENERATE("tavor", "arbel"), {}, [](WiredEnd& a, WiredEnd& /*b*/) {
    const std::uint32_t tagged = raw(a.qp->number()) | 0x80'0000;
    SIM_EQUAL(a.command({Opcode::TO_ERR, tagged}), Status::ok);
    a.on([&] { SIM_CHECK(a.qp->query()->state == QpState::error); });
  });
}

TEST_CASE("Tavor writes one error CQE for a doorbell's chain, and a mem-free card one for each WQE") {
  const std::string adapter = GENERATE("tavor", "arbel");
  on_wired(adapter, {}, [&](WiredEnd& a, WiredEnd& b) {
    const Chunk bad{Key{0xBAD00}, a.chunk(0, 8).iova, 8};
    std::vector<SendRequest> chain;
    chain.reserve(4);
    for (std::uint64_t id = 0; id < 4; ++id)
      chain.push_back(
          {.opcode = WqeOpcode::rdma_write, .id = id, .gather = {&bad, 1}, .key = b.region.key()});
    a.post(chain);
    Cluster::pass(us(500));
    SIM_EQUAL(errors_in_ring(a, 8), adapter == "tavor" ? 1U : 4U);
    for (std::uint64_t id = 0; id < 4; ++id) {
      const Completion done = a.next();
      SIM_CHECK(done.id == id && done.status == (id == 0 ? Syndrome::local_protection : Syndrome::flushed));
    }
  });
}

TEST_CASE("a receive that is posted after an error is flushed, though a mem-free card hears no doorbell") {
  on_wired(GENERATE("tavor", "arbel"), {}, [](WiredEnd& a, WiredEnd& /*b*/) {
    a.on([&] { a.qp->modify(QpState::error); });
    Cluster::pass(us(500));
    a.receive(a.chunk(0, 8), 7);
    const Completion done = a.next();
    SIM_CHECK(done.id == 7 && done.status == Syndrome::flushed);
  });
}

TEST_CASE("a QP gives back its port, path and sequence numbers") {
  on_wired("arbel", {}, [](WiredEnd& a, WiredEnd& b) {
    rewire(a, b, [](QpAttributes& attributes) { attributes.send_psn = attributes.receive_psn = 0x123456; });
    a.rdma(WqeOpcode::rdma_write, b.chunk(0, 8));
    a.on([&] {
      const QpContext context = *a.qp->query();
      SIM_CHECK(context.port == 1 && context.remote_lid == b.node.lid);
      SIM_CHECK(context.send_psn == 0x123457 && context.receive_psn == 0x123456);
    });
  });
}

TEST_CASE("a request to a QP that is not yet in RTR gets through on a retry") {
  on_wired("tavor", {}, [](WiredEnd& a, WiredEnd& b) {
    b.on([&] { b.qp->modify(QpState::reset); });
    const Chunk local = a.chunk(0, 8);
    const Time posted = sim_now();
    a.post({{.opcode = WqeOpcode::rdma_write,
             .signalled = true,
             .gather = {&local, 1},
             .key = b.region.key(),
             .address = b.chunk(0, 8).iova}});
    Cluster::pass(us(1000));
    b.connect(*b.qp, a, *a.qp);
    SIM_CHECK(a.next().ok());
    const Time beyond_one_timeout = sim_now() - posted - ns(4096 << 14);
    SIM_CHECK(beyond_one_timeout > us(0) && beyond_one_timeout < us(50));
  });
}

TEST_CASE("QUERY_DEV_LIM of a stock card has the sizes that Linux needs, and no invented bit") {
  const std::string adapter = GENERATE("tavor", "arbel", "sinai");
  on_wired(adapter, {}, [&](WiredEnd& a, WiredEnd& /*b*/) {
    Encoded<DeviceLimits> bytes{};
    SIM_EQUAL(a.command({Opcode::QUERY_DEV_LIM}, {}, bytes), Status::ok);
    const auto is_set = [&](std::size_t offset) { return bytes.at(offset) != std::byte{0}; };
    for (const std::size_t offset : {0x29, 0x2B, 0x36, 0x37, 0x3B, 0x3F}) SIM_CHECK(is_set(offset));
    for (const std::size_t offset : {0x97, 0x9F, 0xF0, 0xF1, 0xF2}) SIM_CHECK(!is_set(offset));
    if (adapter == "tavor") return;
    for (const std::size_t offset : {0x55, 0x87, 0x93}) SIM_CHECK(is_set(offset));
    SIM_CHECK(decode<DeviceLimits>(bytes).max_icm_bytes >= gib);
  });
}

}  // namespace hcasim::test

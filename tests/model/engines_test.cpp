// Shared engines, and what else lets the work of later cards overlap.
#include <fmt/core.h>

#include "tests/model/times.hpp"
#include "tests/model/wired.hpp"

namespace hcasim::test {
namespace {

SendRequest small_write(const Chunk& local, const Chunk& remote, std::uint64_t id) {
  return {.opcode = WqeOpcode::rdma_write,
          .signalled = true,
          .id = id,
          .gather = {&local, 1},
          .key = remote.key,
          .address = remote.iova};
}

/// A QP of `a` that is connected to `b`, and has never been used.
Qp& cold_qp(WiredEnd& a, WiredEnd& b) {
  Qp& own = a.new_qp();
  Qp& remote = b.new_qp();
  a.connect(own, b, remote);
  b.connect(remote, a, own);
  return own;
}

}  // namespace

TEST_CASE("one QP's context miss stalls the others only where sending and receiving each have one engine") {
  const std::string engines = GENERATE("0", "4");
  CAPTURE(engines);
  const std::vector<std::string> settings{"adapter.engines=" + engines, "adapter.context_cache.miss=100us"};
  on_wired("connectx3", settings, [&](WiredEnd& a, WiredEnd& b) {
    Qp& cold = cold_qp(a, b);
    SIM_EQUAL(a.rdma(WqeOpcode::rdma_write, b.chunk(0, 64)), Syndrome::none);
    const Chunk local = a.chunk(0, 64);

    // The cold QP misses at the sender in the first 100 us, and at the receiver in the next.
    const Time posted = sim_now();
    a.on([&] { cold.post_send(small_write(local, b.chunk(0, 64), 1)); });
    for (const Time start : {posted + us(10), posted + us(110)}) {
      wait_until(std::max(start, sim_now()));
      const Time began = sim_now();
      SIM_EQUAL(a.rdma(WqeOpcode::rdma_write, b.chunk(0, 64)), Syndrome::none);
      SIM_EQUAL(sim_now() - began < us(5), engines != "0");
      if (engines == "0") break;
    }
  });
}

TEST_CASE("misses beyond a cache's outstanding limit wait for each other") {
  const int outstanding = GENERATE(1, 2);
  const std::vector<std::string> settings{fmt::format("adapter.context_cache.outstanding={}", outstanding),
                                          "adapter.context_cache.miss=100us"};
  on_wired("connectx3", settings, [&](WiredEnd& a, WiredEnd& b) {
    const std::array<Qp*, 2> cold{&cold_qp(a, b), &cold_qp(a, b)};
    SIM_EQUAL(a.rdma(WqeOpcode::rdma_write, b.chunk(0, 64)), Syndrome::none);
    const Chunk local = a.chunk(0, 64);
    const Time posted = sim_now();
    a.on([&] {
      for (Qp* qp : cold) qp->post_send(small_write(local, b.chunk(0, 64), 1));
    });
    SIM_CHECK(a.next().ok() && a.next().ok());
    // Each misses once at either end. One at a time, the second is a miss behind the first.
    const Time misses = outstanding == 1 ? us(300) : us(200);
    SIM_CHECK(sim_now() - posted > misses && sim_now() - posted < misses + us(10));
  });
}

TEST_CASE("a batch of WQEs pays for one fetch with prefetch, and for each without") {
  const int prefetch = GENERATE(0, 16);
  const std::vector<std::string> settings{fmt::format("adapter.wqe_prefetch={}", prefetch),
                                          "bus.read_latency=20us", "bus.outstanding_reads=256"};
  on_wired("connectx3", settings, [&](WiredEnd& a, WiredEnd& b) {
    const std::array<std::byte, 8> data{};
    const Chunk remote = b.chunk(0, 8);
    std::vector<SendRequest> batch(
        8, {.opcode = WqeOpcode::rdma_write, .inline_data = data, .key = remote.key, .address = remote.iova});
    batch.back().signalled = true;
    Time took;
    for (int round = 0; round < 2; ++round) {  // The first fills the caches.
      const Time posted = sim_now();
      a.post(batch);
      SIM_CHECK(a.next().ok());
      took = sim_now() - posted;
    }
    const Time fetches = us(20) * (prefetch == 0 ? 8 : 1);
    SIM_CHECK(took > fetches && took < fetches + us(10));
  });
}

TEST_CASE("a WQE that is written with its doorbell is not fetched") {
  const std::string limit = GENERATE("0B", "256B");
  on_wired("connectx3", {"adapter.doorbell_wqe=" + limit, "bus.read_latency=20us"},
           [&](WiredEnd& a, WiredEnd& b) {
             a.fill(0, 64, 7);
             SIM_EQUAL(a.rdma(WqeOpcode::rdma_write, b.chunk(0, 64)), Syndrome::none);
             const Time posted = sim_now();
             SIM_EQUAL(a.rdma(WqeOpcode::rdma_write, b.chunk(64, 64)), Syndrome::none);
             const Time reads = limit == "0B" ? us(40) : us(20);  // The payload is fetched either way.
             SIM_CHECK(sim_now() - posted > reads && sim_now() - posted < reads + us(5));
             SIM_EQUAL(b.count(64, 64, 7), 64U);
           });
}

TEST_CASE("a key that is revoked while its burst waits for an engine moves nothing") {
  on_wired("connectx5", {"adapter.read_response=200us"}, [&](WiredEnd& a, WiredEnd& b) {
    b.fill(0, 64, 7);
    const Chunk local = a.chunk(0, 64);
    const Chunk remote = b.chunk(0, 64);
    SendRequest read = small_write(local, remote, 1);
    read.opcode = WqeOpcode::rdma_read;
    a.post({read});
    Cluster::pass(us(50));
    b.on([&] { SIM_EQUAL(b.region.deregister(), Errno::ok); });
    SIM_EQUAL(a.next().status, Syndrome::remote_access);
    SIM_EQUAL(a.count(0, 64, 7), 0U);
  });
}

TEST_CASE("HW2SW_MPT empties the caches of other keys only under tpt.hw2sw_wipes") {
  const std::string wipes = GENERATE("false", "true");
  on_wired("connectx5", {"tpt.hw2sw_wipes=" + wipes}, [&](WiredEnd& a, WiredEnd& b) {
    MemoryRegion unused;
    b.on([&] { unused = *get_dma_mr(*b.pd, all_rights); });
    SIM_EQUAL(a.rdma(WqeOpcode::rdma_write, b.chunk(0, 64)), Syndrome::none);
    b.on([&] { unused.deregister(); });
    const std::uint64_t before = b.node.probe.cache(CacheId::mpt).payload_misses;
    SIM_EQUAL(a.rdma(WqeOpcode::rdma_write, b.chunk(0, 64)), Syndrome::none);
    SIM_EQUAL(b.node.probe.cache(CacheId::mpt).payload_misses - before, wipes == "true" ? 1U : 0U);
  });
}

}  // namespace hcasim::test

#include "host_driver/verbs/fmr.hpp"
#include "tests/model/wired.hpp"

namespace hcasim::test {
namespace {

Fmr& new_fmr(WiredEnd& end, std::uint32_t pages) {
  Fmr* fmr = nullptr;
  end.on([&] {
    fmr = new Fmr(*Fmr::allocate(
        *end.pd, {pages, 32, page_shift, Access::local_write | Access::remote_read | Access::remote_write}));
  });
  return *fmr;
}

Key map_from(WiredEnd& end, Fmr& fmr, std::uint32_t offset, std::uint32_t pages) {
  std::vector<BusAddress> list;
  list.reserve(pages);
  for (std::uint32_t i = 0; i < pages; ++i) list.push_back(end.buffer.address() + offset + i * page_size);
  end.on([&] { fmr.map(list, {0}); });
  return fmr.key();
}

/// Keeps when the adapter last touched payload.
struct LastTouch : AuditListener {
  void on_share(IoId /*io*/, Key /*key*/, std::span<const Extent> /*pages*/) override {}
  void on_return(IoId /*io*/, Time /*at*/) override {}
  void on_grant(const Grant& /*grant*/) override {}
  void on_revoke(GrantId /*id*/, Key /*last*/, Time /*at*/) override {}
  void on_touch(const Touch& touch) override { at = touch.at; }
  Time at;
};

}  // namespace

TEST_CASE("a stale MPT line with an MTT miss reaches the new buffer") {
  on_wired(GENERATE("tavor", "arbel"), {"tpt.mtt_cache.line=1"}, [](WiredEnd& a, WiredEnd& b) {
    Fmr& fmr = new_fmr(b, 2);
    const Key old_key = map_from(b, fmr, 0, 2);
    a.fill(0, 8192, 1);
    SIM_EQUAL(a.rdma(WqeOpcode::rdma_write, {old_key, {0}, 4096}), Syndrome::none);
    map_from(b, fmr, 65536, 2);
    a.fill(0, 8192, 2);
    SIM_EQUAL(a.rdma(WqeOpcode::rdma_write, {old_key, {0}, 8192}), Syndrome::none);
    SIM_EQUAL(b.count(0, 8192, 2), 4096U);
    SIM_EQUAL(b.count(65536 + 4096, 4096, 2), 4096U);
  });
}

TEST_CASE("other regions miss again after SYNC_TPT, and not after HW2SW_MPT") {
  on_wired("tavor", {}, [](WiredEnd& a, WiredEnd& b) {
    Fmr& bystander = new_fmr(b, 16);
    Fmr& victim = new_fmr(b, 1);
    const Key key = map_from(b, bystander, 0, 16);
    const auto misses_of_a_write = [&] {
      const Probe& probe = b.node.probe;
      const std::array before{probe.counted(Counter::mpt_misses), probe.counted(Counter::mtt_misses)};
      a.rdma(WqeOpcode::rdma_write, {key, {0}, 65536});
      return std::array{probe.counted(Counter::mpt_misses) - before[0],
                        probe.counted(Counter::mtt_misses) - before[1]};
    };
    const std::array<std::uint64_t, 2> cold{1, 2};  // 16 pages are two lines of eight.
    SIM_CHECK(misses_of_a_write() == cold);
    b.on([&] { victim.reinstall(); });
    SIM_CHECK(misses_of_a_write() == std::array<std::uint64_t, 2>{});
    b.on([&] { victim.unmap(); });
    SIM_CHECK(misses_of_a_write() == cold);
  });
}

TEST_CASE("each packet looks up its key once and each page that it touches once, whatever the burst") {
  const std::uint32_t mtu = GENERATE(1024, 2048);
  const std::string burst = GENERATE("2KiB", "8KiB", "1MiB");
  const WqeOpcode opcode = GENERATE(WqeOpcode::rdma_write, WqeOpcode::rdma_read);
  CAPTURE(mtu, burst, opcode);
  on_wired("tavor", {"sim.burst=" + burst, "link.mtu=" + std::to_string(mtu) + "B"},
           [&](WiredEnd& a, WiredEnd& b) {
             const Key key = map_from(b, new_fmr(b, 16), 0, 16);
             const Probe before = b.node.probe;
             const auto added = [&](Counter counter) {
               return b.node.probe.counted(counter) - before.counted(counter);
             };
             SIM_EQUAL(a.rdma(opcode, {key, {512}, 32 * kib}), Syndrome::none);

             const std::uint64_t packets = 32 * kib / mtu;
             const std::uint64_t read_requests = opcode == WqeOpcode::rdma_read ? 1 : 0;
             const std::uint64_t packets_on_two_pages = 8;
             SIM_EQUAL(added(Counter::mpt_misses), 1U);
             SIM_EQUAL(added(Counter::mpt_hits), read_requests + packets - 1);
             SIM_EQUAL(added(Counter::mtt_misses), 2U);  // Nine pages lie in two lines of eight.
             SIM_EQUAL(added(Counter::mtt_hits), packets + packets_on_two_pages - 2);
           });
}

TEST_CASE("unmap in the middle of a burst stops it at a packet boundary, before it returns") {
  const WqeOpcode opcode = GENERATE(WqeOpcode::rdma_write, WqeOpcode::rdma_read);
  on_wired(GENERATE("tavor", "arbel"), {"sim.burst=1MiB", "link.mtu=2KiB"}, [&](WiredEnd& a, WiredEnd& b) {
    constexpr std::uint32_t length = mib;
    WiredEnd& source = opcode == WqeOpcode::rdma_write ? a : b;
    WiredEnd& sink = opcode == WqeOpcode::rdma_write ? b : a;
    LastTouch touched;
    b.node.probe.set_audit(touched);
    Fmr& fmr = new_fmr(b, length / page_size);
    const Key key = map_from(b, fmr, 0, length / page_size);
    source.fill(0, length, 3);

    const Chunk local = a.chunk(0, length);
    a.post({{.opcode = opcode, .gather = {&local, 1}, .key = key}});
    Cluster::pass(Time::from_us(300));
    b.on([&] { fmr.unmap(); });
    const Time returned = sim_now();
    SIM_EQUAL(a.next().status, Syndrome::remote_access);

    const std::size_t moved = sink.count(0, length, 3);
    SIM_CHECK(moved > 200 * kib && moved < 400 * kib);
    SIM_EQUAL(moved % 2048, 0U);
    SIM_CHECK(touched.at <= returned);
  });
}

}  // namespace hcasim::test

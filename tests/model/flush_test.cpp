#include "host_driver/verbs/window.hpp"
#include "tests/model/times.hpp"
#include "tests/model/wired.hpp"

namespace hcasim::test {
namespace {

/// A packet takes 1024 us on this link, which dwarfs all that a command or a bind costs.
std::vector<std::string> on_a_slow_link(const std::string& setting) {
  return {setting, "link.rate=2MB/s", "link.packet_overhead=0B", "link.mtu=2KiB", "sim.burst=1MiB"};
}

/// Runs `revoke` while a write from `a` to `b`, under another key, is halfway through a packet. It must end
/// at once, or else with that packet.
void check_drain(WiredEnd& a, WiredEnd& b, bool waits, const std::function<void()>& revoke) {
  const Chunk local = a.chunk(0, mib);
  const Time posted = sim_now();
  a.post({{.opcode = WqeOpcode::rdma_write,
           .gather = {&local, 1},
           .key = b.region.key(),
           .address = b.chunk(0, 1).iova}});
  // DMA starts when the first packet has come, and spreads all 512 over the time that the other 511 take.
  const Time dma_starts = posted + us(1024);
  const Time packet_ends = dma_starts + us(1024) * 511 / 512;
  const Time called = dma_starts + us(512);
  wait_until(called);
  revoke();
  const Time own_cost = sim_now() - (waits ? packet_ends : called);
  SIM_CHECK(own_cost > us(0) && own_cost < us(100));
}

}  // namespace

TEST_CASE("HW2SW_MPT waits for another key's packet only under tpt.hw2sw_drains_all") {
  const std::string drains_all = GENERATE("false", "true");
  CAPTURE(drains_all);
  on_wired("tavor", on_a_slow_link("tpt.hw2sw_drains_all=" + drains_all), [&](WiredEnd& a, WiredEnd& b) {
    MemoryRegion unused;
    b.on([&] { unused = *get_dma_mr(*b.pd, all_rights); });
    check_drain(a, b, drains_all == "true",
                [&] { b.on([&] { SIM_EQUAL(unused.deregister(), Errno::ok); }); });
  });
}

TEST_CASE("a bind waits for another key's packet only if that lies within bind.flush_scope") {
  const std::string scope = GENERATE("key", "qp", "adapter");
  const bool same_qp = GENERATE(false, true);
  CAPTURE(scope, same_qp);
  on_wired("tavor", on_a_slow_link("bind.flush_scope=" + scope), [&](WiredEnd& a, WiredEnd& b) {
    Qp& quiet = b.new_qp();
    b.connect(quiet, b, quiet);
    SendRequest bind;
    b.on([&] {
      const Extent memory{b.buffer.address(), page_size};
      const auto* region = new MemoryRegion(*reg_phys_mr(*b.pd, {&memory, 1}, {0}, all_rights));
      bind = (new Window(*Window::allocate(*b.pd)))->bind(region->key(), {0}, page_size, Access::remote_read);
    });
    bind.signalled = true;
    Qp& binding = same_qp ? *b.qp : quiet;
    check_drain(a, b, scope == "adapter" || (scope == "qp" && same_qp), [&] {
      b.on([&] { binding.post_send(bind); });
      SIM_CHECK(b.next().ok());
    });
  });
}

}  // namespace hcasim::test

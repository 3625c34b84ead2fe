#include "host_driver/verbs/fast_region.hpp"
#include "tests/model/wired.hpp"

namespace hcasim::test {
namespace {

Syndrome read_into(const WiredEnd& reader, std::span<const Chunk> sink, const Chunk& source,
                   bool invalidates = false) {
  reader.post({{.opcode = WqeOpcode::rdma_read,
                .signalled = true,
                .gather = sink,
                .key = source.key,
                .address = source.iova,
                .invalidates_sink = invalidates}});
  return reader.next().status;
}

}  // namespace

TEST_CASE("on iWARP alone, the sink of a read needs remote write and is one piece") {
  const std::string transport = GENERATE("infiniband", "iwarp");
  CAPTURE(transport);
  on_wired("chelsio_t3", {"adapter.transport=" + transport}, [&](WiredEnd& a, WiredEnd& b) {
    const bool iwarp = transport == "iwarp";
    SIM_EQUAL(read_into(a, std::array{a.chunk(0, 64)}, b.chunk(0, 64)), Syndrome::none);

    const Chunk local_only{a.pd->local_key(), a.chunk(0, 64).iova, 64};
    SIM_EQUAL(read_into(a, {&local_only, 1}, b.chunk(0, 64)),
              iwarp ? Syndrome::local_protection : Syndrome::none);

    rewire(a, b);
    SIM_EQUAL(read_into(a, std::array{a.chunk(0, 32), a.chunk(64, 32)}, b.chunk(0, 64)),
              iwarp ? Syndrome::local_qp_operation : Syndrome::none);
  });
}

TEST_CASE("an iWARP read may end the key of its sink, once its data is there") {
  const bool invalidates = GENERATE(false, true);
  on_wired("chelsio_t3", {}, [&](WiredEnd& a, WiredEnd& b) {
    SendRequest registration;
    a.on([&] {
      auto* region = new FastRegion(*FastRegion::allocate(*a.pd, 1));
      registration = *region->fast_register(std::array{a.buffer.address()}, {0}, page_size,
                                            Access::local_write | Access::remote_write);
    });
    a.post({registration});
    b.fill(0, 64, 7);
    const Chunk sink{registration.key, {0}, 64};
    SIM_EQUAL(read_into(a, {&sink, 1}, b.chunk(0, 64), invalidates), Syndrome::none);
    SIM_EQUAL(a.count(0, 64, 7), 64U);
    SIM_EQUAL(b.rdma(WqeOpcode::rdma_write, sink), invalidates ? Syndrome::remote_access : Syndrome::none);
  });
}

}  // namespace hcasim::test

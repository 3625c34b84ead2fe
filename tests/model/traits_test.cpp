#include "host_driver/verbs/fmr.hpp"
#include "tests/model/wired.hpp"

namespace hcasim::test {

TEST_CASE("every allowed mix of traits carries sends, and writes under an FMR's key") {
  const std::string adapter = GENERATE("tavor", "arbel");
  const std::string keys = GENERATE("plain", "rotated", "counted");
  using Placement = std::pair<std::string, std::string>;
  const Placement placement =
      GENERATE(Placement{"ddr", "writes"}, Placement{"icm", "writes"}, Placement{"icm", "records"});
  const std::vector<std::string> traits{"adapter.tables=" + placement.first,
                                        "adapter.doorbells=" + placement.second,
                                        "adapter.key_format=" + keys};
  CAPTURE(adapter, traits);
  on_wired(adapter, traits, [](WiredEnd& a, WiredEnd& b) {
    a.fill(0, page_size, 7);
    const Chunk data = a.chunk(0, 100);
    for (std::uint32_t id = 0; id < 3; ++id) {
      b.receive(b.chunk(id * 100, 100), id);
      a.post({{.gather = {&data, 1}}});
      SIM_EQUAL(b.next().id, id);
    }
    SIM_EQUAL(b.count(0, page_size, 7), 300U);

    std::optional<Fmr> fmr;
    const BusAddress page = b.buffer.address() + page_size;
    b.on([&] {
      fmr = *Fmr::allocate(*b.pd, {1, 32, page_shift, Access::local_write | Access::remote_write});
      fmr->map({&page, 1}, {0});
    });
    const Chunk mapped{fmr->key(), {0}, page_size};
    SIM_EQUAL(a.rdma(WqeOpcode::rdma_write, mapped), Syndrome::none);
    SIM_EQUAL(b.count(page_size, page_size, 7), page_size);
    b.on([&] { fmr.reset(); });
    SIM_EQUAL(a.rdma(WqeOpcode::rdma_write, mapped), Syndrome::remote_access);
  });
}

}  // namespace hcasim::test

#include "tests/model/bare_cpu.hpp"
#include "tests/support/rig.hpp"

namespace hcasim::test {
namespace {

/// Starts a copy of 1000 bytes, which holds the memory bus for 2 us.
void start_copy(BareCpu& host, Time alone, Time& ended) {
  host.cpu.spawn("copier", [&host, alone, &ended] {
    host.cpu.copy(1000, alone);
    ended = host.cpu.now();
  });
}

}  // namespace

TEST_CASE("the memory bus counts a flow evenly over its time") {
  MemoryBus bus(Rate{1000});
  bus.carry(us(0), 4000, us(10), us(30));
  CHECK(bus.busy(us(10)) == us(0));
  CHECK(bus.busy(us(15)) == us(1));
  for (int i = 0; i < 100; ++i) bus.carry(us(20 + i), 500, us(20 + i), us(21 + i));
  CHECK(bus.busy(us(120)) == us(4 + 50));
}

TEST_CASE("a copy alone takes its own time, or that of crossing the memory bus twice if that is longer") {
  const Time alone = GENERATE(us(1), us(10));
  in_child([&] {
    BareCpu host(1);
    Time ended;
    start_copy(host, alone, ended);
    sc_core::sc_start();
    SIM_EQUAL(ended, std::max(alone, us(2)));
  });
}

TEST_CASE("a copy stands still while DMA holds the memory bus, for at most as long as it holds it itself") {
  const auto is_delayed = [](std::uint64_t dma_bytes, Time dma_begin, Time delay) {
    CAPTURE(dma_bytes, dma_begin);
    in_child([&] {
      BareCpu host(1);
      Time ended;
      start_copy(host, us(10), ended);
      host.memory_bus.carry({}, dma_bytes, dma_begin, dma_begin + us(6));
      sc_core::sc_start();
      SIM_EQUAL(ended, us(10) + delay);
    });
  };
  is_delayed(1500, us(2), ns(1500));
  is_delayed(1500, us(10), us(0));
  is_delayed(5000, us(2), us(2));
}

TEST_CASE("two cores that copy at once each wait for the other's use of the memory bus") {
  const Time alone = GENERATE(us(2), us(10));
  in_child([&] {
    BareCpu host(2);
    std::array<Time, 2> ended;
    for (Time& end : ended) start_copy(host, alone, end);
    sc_core::sc_start();
    for (const Time end : ended) SIM_EQUAL(end, alone + us(2));
  });
}

}  // namespace hcasim::test

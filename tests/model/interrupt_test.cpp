#include "base/params/reader.hpp"
#include "base/text.hpp"
#include "host_driver/driver.hpp"
#include "testbench/runner/isolation.hpp"
#include "tests/support/rig.hpp"

namespace hcasim::test {
namespace {

/// A node whose interrupt, posted writes and DMA go by signal and socket, or by plain calls, on which eight
/// threads give commands that complete by event.
class CommandingHost : public sc_core::sc_module {
 public:
  CommandingHost(const sc_core::sc_module_name& name, const NodeParams& params, bool by_signal)
      : sc_module(name),
        memory_(params.host.memory),
        memory_bus_(params.host.memory_rate),
        cpu_("cpu", params.host, memory_bus_, probe_),
        bus_("bus", params.bus, memory_, memory_bus_, probe_),
        adapter_(by_signal ? Adapter("adapter", params.adapter, probe_)
                           : Adapter("adapter", params.adapter, probe_, bus_)),
        platform_(cpu_, memory_.bytes, bus_, probe_, params.adapter.card.traits, false) {
    cpu_.mmio(bus_.from_cpu);
    bus_.to_adapter(adapter_.bars);
    adapter_.dma(bus_.from_adapter);
    adapter_.link_out(adapter_.link_in);
    adapter_.interrupt(line_);
    if (!by_signal) {
      adapter_.interrupt_edges(cpu_);
      bus_.post_writes_to(adapter_.posted_writes());
    }
    sc_core::sc_spawn([this] {
      while (true) {
        sc_core::wait(line_.posedge_event());
        ++signal_edges_;
        cpu_.on_interrupt_edge();
      }
    });
  }

  /// When each command returned, then the interrupts taken and the edges seen on the signal.
  std::string run(const DriverParams& params) {
    std::string times;
    cpu_.spawn("main", [&] {
      auto* driver = new Driver(platform_, params);
      for (int thread = 0; thread < 8; ++thread) {
        platform_.spawn("caller", [&, driver] {
          for (int i = 0; i < 20 && driver->nop() == Errno::ok; ++i)
            times += std::to_string(platform_.now().ps) + " ";
        });
      }
    });
    sc_core::sc_start();
    return times + "|" + std::to_string(probe_.counted(Counter::interrupts)) + "|" +
           std::to_string(signal_edges_) + "|" + (line_.read() ? "high" : "low");
  }

 private:
  Probe probe_;
  HostMemory memory_;
  MemoryBus memory_bus_;
  Cpu cpu_;
  Bus bus_;
  Adapter adapter_;
  NodePlatform platform_;
  sc_core::sc_signal<bool> line_{"line"};
  int signal_edges_ = 0;
};

}  // namespace

TEST_CASE("the interrupt signal rises exactly when the edge port would be called, and falls when cleared") {
  const Config config =
      config_of(GENERATE("tavor", "arbel"),
                {"firmware.processors=2", "firmware.NOP.base=1us", "firmware.NOP.tail=exponential:5us"});
  const auto run = [&](bool by_signal) {
    return split(run_in_child([&] {
                   ::setenv("SYSTEMC_DISABLE_COPYRIGHT_MESSAGE", "1", 1);
                   auto* host = new CommandingHost("host", read_params(config, read_node_params), by_signal);
                   return host->run(read_params(config, read_driver_params));
                 }),
                 '|');
  };
  const std::vector<std::string> signal = run(true);
  const std::vector<std::string> edges = run(false);
  CHECK(split(signal[0], ' ').size() == 8 * 20);
  CHECK(signal[0] == edges[0]);
  CHECK(signal[1] == edges[1]);
  CHECK(std::stoi(signal[2]) >= std::stoi(signal[1]));
  CHECK(edges[2] == "0");
  CHECK(signal[3] == "low");
}

}  // namespace hcasim::test

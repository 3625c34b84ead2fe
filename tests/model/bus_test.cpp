#include "model/adapter/translation/socket_dma.hpp"
#include "tests/model/idle_target.hpp"
#include "tests/model/times.hpp"
#include "tests/support/rig.hpp"

namespace hcasim::test {
namespace {

/// A bus whose every transaction comes through a socket. The time stays 0, so each delay is also a moment.
class BareBus : public sc_core::sc_module {
 public:
  BareBus(const sc_core::sc_module_name& name, const BusParams& params)
      : sc_module(name), bus_("bus", params, memory_, memory_bus_, probe_) {
    cpu_side_(bus_.from_cpu);
    bus_.to_adapter(registers_.socket);
    adapter_side_(bus_.from_adapter);
  }

  DmaPort::Booking write_burst(std::uint32_t length, std::uint32_t offset = 0) {
    return dma_.book({.to_host = true, .extent = {{0}, length}, .offset = offset, .packet = mtu}, {});
  }
  DmaPort::Booking read_burst(std::uint32_t length) {
    return dma_.book({.extent = {{0}, length}, .packet = mtu}, {});
  }

  /// These return when the transaction is over.
  Time write_descriptor(std::size_t length, Time time) {
    dma_.write({0}, std::vector<std::byte>(length), time);
    return time;
  }
  Time read_descriptor(std::size_t length, Time time) {
    std::vector<std::byte> data(length);
    dma_.read({0}, data, time);
    return time;
  }
  Time mmio(tlm::tlm_command command, std::size_t length, Time time) {
    std::vector<std::byte> data(length);
    tlm::tlm_generic_payload payload;
    prepare(payload, command, 0, data.data(), length);
    sc_core::sc_time delay = to_sc(time);
    cpu_side_->b_transport(payload, delay);
    return from_sc(delay);
  }

 private:
  static constexpr std::uint32_t mtu = 2048;

  tlm_utils::simple_initiator_socket<BareBus> cpu_side_{"cpu_side"};
  tlm_utils::simple_initiator_socket<BareBus> adapter_side_{"adapter_side"};
  SocketDma dma_{adapter_side_};
  Probe probe_;
  MemoryBus memory_bus_{Rate{1}};
  HostMemory memory_{mib};
  IdleTarget registers_{"registers"};
  Bus bus_;
};

/// On both buses a byte takes 1 ns and a header 20 ns. A write takes 300 ns to cross, and the data of a read
/// starts after 1000 ns. Writes have packets of 128 bytes, and reads ask for 512 at a time.
void on_bus(std::vector<std::string> settings, const std::function<void(BareBus&)>& body) {
  settings.insert(settings.end(), {"bus.lanes=8", "bus.lane_rate=1Gbit/s", "bus.packet_overhead=20B",
                                   "bus.write_latency=300ns", "bus.read_latency=1000ns",
                                   "bus.max_payload=128B", "bus.max_read_request=512B"});
  const BusParams params = read_params(config_of("tavor", settings), read_bus_params);
  in_child([&] {
    BareBus bus("bare", params);
    sc_core::sc_start(sc_core::SC_ZERO_TIME);
    body(bus);
  });
}

std::vector<std::string> pcix() {
  return {"bus.kind=pcix", "bus.completion_size=512B", "bus.outstanding_reads=1"};
}
std::vector<std::string> pcie(int outstanding_reads = 4) {
  return {"bus.kind=pcie", "bus.completion_size=64B",
          "bus.outstanding_reads=" + std::to_string(outstanding_reads)};
}

constexpr Time page_write = ns(4096 + 32 * 20);

}  // namespace

TEST_CASE("a DMA write holds the bus for its bytes and headers, and lands one crossing later") {
  on_bus(GENERATE(pcix(), pcie()), [](BareBus& bus) {
    const DmaPort::Booking first = bus.write_burst(4096);
    SIM_EQUAL(first.first_packet, ns(2048 + 16 * 20 + 300));
    SIM_EQUAL(first.released, page_write);
    SIM_EQUAL(first.done, page_write + ns(300));
    const DmaPort::Booking one_byte_longer = bus.write_burst(4097);
    SIM_EQUAL(one_byte_longer.started, page_write);
    SIM_EQUAL(one_byte_longer.released, page_write * 2 + ns(1 + 20));
  });
}

TEST_CASE("cutting a message into bursts adds no bus headers") {
  on_bus(pcie(), [](BareBus& bus) {
    bus.write_burst(3000);
    SIM_EQUAL(bus.write_burst(1096, 3000).released, page_write);
  });
}

TEST_CASE("on PCI-X the wait for read data is dead time, and the directions take turns") {
  on_bus(pcix(), [](BareBus& bus) {
    const Time page_read = ns(1000 + 512 + 20) * 8;
    const DmaPort::Booking read = bus.read_burst(4096);
    SIM_EQUAL(read.first_packet, page_read / 2);
    SIM_EQUAL(read.done, page_read);
    SIM_EQUAL(bus.write_burst(4096).started, page_read);
    SIM_EQUAL(bus.read_burst(4096).started, page_read + page_write);
  });
}

TEST_CASE("on PCIe a write waits only for the requests of a read, and a read not at all for a write") {
  on_bus(pcie(), [](BareBus& bus) {
    const DmaPort::Booking read = bus.read_burst(4096);
    SIM_EQUAL(bus.write_burst(16384).started, ns(8 * 20));
    SIM_EQUAL(bus.read_burst(4096).started, read.released);
  });
}

TEST_CASE("bus.outstanding_reads divides a read's waits until the wire is the limit") {
  const Time wire = ns(4096 + 64 * 20);
  const Time one_by_one = ns(8 * 1000) + wire;
  const auto takes = [](int outstanding_reads, Time released, Time done) {
    CAPTURE(outstanding_reads);
    on_bus(pcie(outstanding_reads), [&](BareBus& bus) {
      const DmaPort::Booking read = bus.read_burst(4096);
      SIM_EQUAL(read.released, released);
      SIM_EQUAL(read.done, done);
    });
  };
  takes(1, one_by_one, one_by_one);
  takes(2, one_by_one / 2, one_by_one / 2);
  takes(4, wire, ns(1000) + wire);
  takes(256, wire, ns(1000) + wire);
}

TEST_CASE("a descriptor or a register access on an idle bus takes its bytes, its header and the latency") {
  on_bus(GENERATE(pcix(), pcie()), [](BareBus& bus) {
    SIM_EQUAL(bus.write_descriptor(32, us(10)), us(10) + ns(32 + 20 + 300));
    SIM_EQUAL(bus.write_descriptor(256, us(20)), us(20) + ns(256 + 2 * 20 + 300));
    SIM_EQUAL(bus.read_descriptor(64, us(30)), us(30) + ns(1000 + 64 + 20));
    SIM_EQUAL(bus.mmio(tlm::TLM_WRITE_COMMAND, 8, us(40)), us(40) + ns(8 + 20 + 300));
    SIM_EQUAL(bus.mmio(tlm::TLM_READ_COMMAND, 4, us(50)), us(50) + ns(4 + 20 + 300) * 2);
  });
}

TEST_CASE("a completion slips into a burst after half a bus packet, and delays the next burst") {
  on_bus(GENERATE(pcix(), pcie()), [](BareBus& bus) {
    bus.write_burst(4096);
    SIM_EQUAL(bus.write_descriptor(32, us(1)), us(1) + ns(128 + 20) / 2 + ns(32 + 20 + 300));
    SIM_EQUAL(bus.write_burst(4096).started, page_write + ns(32 + 20));
  });
}

}  // namespace hcasim::test

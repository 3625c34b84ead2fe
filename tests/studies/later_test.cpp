// The experiments that came with the later cards, and those cards against their published figures.
#include "studies/check.hpp"
#include "tests/support/catch.hpp"

namespace hcasim::test {
namespace {

/// What the model gives for one row of "config,experiment,size,unit,set".
double later_prediction(const std::string& row) {
  const std::string text = "value,config,experiment,size,unit,set\n1," + row;
  return check_table(parse_measurements(text, "test"), {}, {}, 1).rows.front().predicted;
}

TEST_CASE("the later cards have a median error within 5%, and only one known row beyond 20%", "[long]") {
  const CheckResult result = check_table(read_measurements("later"), {}, {}, 2);
  for (const RowUse use : {RowUse::fit, RowUse::check}) {
    INFO(name_of(use));
    CHECK(summarize_errors(result.rows, use).median <= 0.05);
  }
  std::vector<std::string> missed;
  for (const CheckedRow& row : result.rows) {
    if (std::abs(row.error) > 0.2) missed.push_back(row.measurement.label());
  }
  CHECK(missed == std::vector<std::string>{"read_rate 128B bench.peers=16 bench.qps=16"});
}

TEST_CASE("a rate is the engines' over the time that each is held, in operations or in bytes") {
  const std::string rig = ",bench.peers=4 bench.qps=8 adapter.engines=2 adapter.receive_message=1us";
  CHECK(later_prediction("connectx3,write_rate,64B,Mop/s" + rig) == Approx(2).epsilon(0.02));
  CHECK(later_prediction("connectx3,write_rate,64B,MB/s" + rig) == Approx(2 * 64).epsilon(0.02));
}

TEST_CASE("huge pages keep a large footprint within the MTT cache") {
  const std::string rig = "connectx3,read_rate,64B,Mop/s,bench.qps=8 bench.footprint=";
  const double small = later_prediction(rig + "1MiB");
  CHECK(later_prediction(rig + "256MiB os.huge_pages=true") == Approx(small).epsilon(0.02));
  CHECK(later_prediction(rig + "256MiB") < small / 2);
}

TEST_CASE(
    "on ConnectX-5 a deregistration loop about halves a neighbour's rate, and registrations cost it "
    "nothing") {
  const auto rate_beside = [](const std::string& neighbour) {
    return later_prediction("connectx5,write_rate,512B,Gbit/s,bench.qps=96 bench.neighbour=" + neighbour);
  };
  const double alone = rate_beside("none");
  CHECK(rate_beside("register") / alone == Approx(95.9 / 96.6).epsilon(0.02));
  CHECK(rate_beside("deregister") / alone == Approx(48.0 / 96.6).epsilon(0.2));
}

TEST_CASE("DMA gets the share of each PCIe generation's rate that its packets leave") {
  const auto [generation, gbit_s] =
      GENERATE(table<std::string, double>({{"pcie3", 63}, {"pcie4", 126}, {"pcie5", 252}}));
  const std::string bus = "bus.packet_overhead=32B bus.transfer_overhead=0 bus.generation=" + generation;
  CHECK(later_prediction("connectx3,dma_write_bw,4KiB,Gbit/s," + bus) ==
        Approx(gbit_s * 128 / 160).epsilon(0.002));
}

TEST_CASE("a DMA read that misses the IOTLB takes a walk longer") {
  const auto latency = [](const std::string& footprint) {
    return later_prediction(
        "connectx3,dma_read_lat,64B,ns,iommu.mode=strict iommu.iotlb.miss=1us bench.footprint=" + footprint);
  };
  // Half of 128 pages are in an IOTLB of 64.
  CHECK(latency("512KiB") - latency("256KiB") == Approx(500).epsilon(0.1));
}

TEST_CASE("between ranks a longer cable adds itself once to a message, and long ones fill a slow link") {
  const auto latency = [](const std::string& cable) {
    return later_prediction("arbel,mpi_lat,4B,us,link.latency=" + cable);
  };
  CHECK(latency("11us") - latency("1us") == Approx(10).epsilon(0.02));
  CHECK(later_prediction("arbel,mpi_bw,64KiB,Mbit/s,link.rate=1Gbit/s link.packet_overhead=0B") ==
        Approx(1000).epsilon(0.02));
}

}  // namespace
}  // namespace hcasim::test

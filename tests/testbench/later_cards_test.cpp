// Whole runs on the later cards, and under an IOMMU.
#include "tests/testbench/runs.hpp"

namespace hcasim::test {
namespace {

double nvmeof_mb_s(const std::string& adapter, const std::string& mode, std::vector<std::string> overrides) {
  overrides.insert(overrides.end(), {"workload.ios=3000", "workload.warmup=500", "workload.footprint=64MiB"});
  return run_mode(mode, overrides, adapter, "nvmeof").throughput_mb_s;
}

}  // namespace

TEST_CASE("the audit finds that an IOMMU confines the all-memory key, and that a deferred unmap lingers") {
  const auto safety_under = [](const std::string& iommu) {
    return run_mode("all_physical", {"workload.ios=1500", "iommu.mode=" + iommu}).safety;
  };
  const Safety off = safety_under("off");
  const Safety strict = safety_under("strict");
  const Safety deferred = safety_under("deferred");
  CHECK(off.excess_bytes_max == 16 * gib - 32 * kib);
  // At the least, it reaches the buffers of the other 31 I/Os in flight.
  CHECK(strict.excess_bytes_max > 31 * 32 * kib);
  CHECK(strict.excess_bytes_max < 4 * mib);
  CHECK(strict.linger_us_max == 0);
  CHECK(deferred.excess_bytes_max > strict.excess_bytes_max);
  CHECK(deferred.linger_us_max == Approx(10'000).epsilon(0.01));
  CHECK(off.linger_us_max > 50'000);
}

TEST_CASE("an IOMMU does nothing for buffers that stay mapped") {
  CHECK(run_mode("mw_prebound", {"workload.ios=100", "iommu.mode=strict"}).safety.linger_us_max > 1000);
}

TEST_CASE("the IOTLB misses once for each page of a new buffer, and has no figures without an IOMMU") {
  const auto iotlb_under = [](const std::string& iommu) {
    return run_mode("frwr", {"workload.ios=200", "workload.reuse=0", "iommu.mode=" + iommu}, "connectx5")
        .caches.at("client")
        .at("iotlb");
  };
  const CacheResult strict = iotlb_under("strict");
  CHECK(strict.causes[raw(MissCause::cold)] >= 200 * 8);
  CHECK(strict.payload_misses == Approx(200 * 8).epsilon(0.3));  // Its messages count as payload too.
  CHECK(iotlb_under("off").misses == 0);
}

TEST_CASE("on iWARP a write exposes the server's memory, by as much as the server's mode allows") {
  const auto server_under = [](const std::string& adapter, const std::string& mode) {
    return run_mode("frwr", {"workload.ios=50", "workload.read_share=0", "server.mode=" + mode}, adapter,
                    "nfs", true)
        .nodes.back();
  };
  CHECK(server_under("chelsio_t3", "once").safety.excess_bytes_max == 512 * mib - 32 * kib);
  CHECK(server_under("chelsio_t3", "all_physical").safety.excess_bytes_max == 16 * gib - 32 * kib);
  CHECK_FALSE(server_under("connectx3", "all_physical").safety.writable);

  // Its reads end their own keys, so it posts a fast-register, a read and a reply, and no invalidate.
  const NodeResult careful = server_under("chelsio_t3", "frwr");
  CHECK_FALSE(careful.safety.writable);
  CHECK(careful.counter(Counter::invalidates) == 50);
  CHECK(careful.counter(Counter::wqes) == 3 * 50);
}

TEST_CASE("a host that is twice as fast takes half the time for the protocol's software") {
  const auto client_phase = [](const std::string& speed) {
    return phase_us(run_mode("fmr", {"workload.ios=10", "workload.depth=1", "host.speed=" + speed}),
                    Phase::client);
  };
  CHECK(client_phase("2") == Approx(client_phase("1") / 2));
}

TEST_CASE("a page list inside the WQE gives the published gain at 512 B, and none at 16 KiB") {
  const auto million_ios = [](std::uint64_t size, int inline_pages) {
    const std::vector<std::string> settings{fmt::format("workload.size={}B", size),
                                            fmt::format("fast_register.inline_pages={}", inline_pages)};
    return nvmeof_mb_s("connectx5", "frwr", settings) / static_cast<double>(size);
  };
  CHECK(million_ios(512, 0) == Approx(1.45).epsilon(0.15));
  CHECK(million_ios(512, 8) == Approx(5.2).epsilon(0.15));
  CHECK(million_ios(16 * kib, 0) == Approx(million_ios(16 * kib, 8)).epsilon(0.02));
}

TEST_CASE("on ConnectX-3 block reads are 9 to 17% slower with fast registration than with FMRs") {
  const std::string depth = "workload.depth=" + std::to_string(GENERATE(8, 64));
  const double loss =
      1 - nvmeof_mb_s("connectx3", "frwr", {depth}) / nvmeof_mb_s("connectx3", "fmr_pool", {depth});
  CAPTURE(depth);
  CHECK(loss == Approx(0.13).margin(0.04));
}

}  // namespace hcasim::test

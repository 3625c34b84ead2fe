#include "tests/testbench/runs.hpp"

namespace hcasim::test {

TEST_CASE("bounce is a what-if where the protocol has no room for the data") {
  const auto reason = [](const std::string& workload, const std::string& size) {
    const RunResult result = run_mode(
        "bounce", {"workload.ios=4", "workload.footprint=8MiB", "workload.size=" + size}, "tavor", workload);
    CHECK(result.what_if == !result.what_if_reason.empty());
    return result.what_if_reason;
  };
  CHECK_THAT(reason("nfs", "32KiB"), ContainsSubstring("1 KiB"));
  CHECK_THAT(reason("srp", "512B"), ContainsSubstring("no inline data"));
  CHECK(reason("nfs", "512B").empty());
  CHECK(reason("sdp", "64KiB").empty());
  CHECK(reason("mpi", "64KiB").empty());
}

TEST_CASE("a mode is a what-if only on a card that lacks its hardware") {
  CHECK_THAT(run_mode("frwr", {"workload.ios=4"}).what_if_reason, ContainsSubstring("adapter.fast_register"));
  CHECK_FALSE(run_mode("frwr", {"workload.ios=4", "adapter.fast_register=true"}).what_if);
  CHECK(run_mode("fmr", {"workload.ios=4", "server.mode=frwr"}).what_if);
  CHECK_FALSE(run_mode("fmr", {"workload.ios=4", "server.mode=frwr", "server.set=adapter.fast_register=true"})
                  .what_if);
}

}  // namespace hcasim::test

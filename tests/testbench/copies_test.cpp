#include "tests/testbench/runs.hpp"

namespace hcasim::test {

TEST_CASE("a socket copies on one core at a time, and a second socket uses the second core") {
  // Memory that is fast enough to delay nobody leaves the copy's own time, and the hand-over of the lock.
  const std::vector<std::string> settings{"workload.ios=200",       "workload.read_share=0",
                                          "host.copy_rate=100MB/s", "host.memory_rate=1000GB/s",
                                          "host.cores=4",           "protocol.slots=4"};
  const std::string mode = GENERATE("bounce", "mw_prebound");
  const RunResult one = run_mode(mode, settings, "tavor", "sdp");
  CHECK(one.throughput_mb_s == Approx(100).epsilon(0.03));
  CHECK(one.bottleneck.ends_with("copy_lock"));
  std::vector<std::string> two_sockets = settings;
  two_sockets.insert(two_sockets.end(), {"workload.connections=2", "workload.depth=8"});
  CHECK(run_mode(mode, two_sockets, "tavor", "sdp").throughput_mb_s == Approx(200).epsilon(0.05));
}

TEST_CASE("a copy stands aside for the DMA of its own stream") {
  // Each byte takes 5 ns to copy, and holds the memory bus for 2 ns as DMA.
  const RunResult result = run_mode(
      "bounce",
      {"workload.ios=200", "workload.read_share=0", "host.copy_rate=200MB/s", "host.memory_rate=500MB/s"},
      "tavor", "sdp");
  CHECK(result.throughput_mb_s == Approx(1000.0 / (5 + 2)).epsilon(0.05));
}

}  // namespace hcasim::test

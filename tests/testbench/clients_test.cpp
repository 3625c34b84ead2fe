// Many clients, one server.

#include <fmt/core.h>

#include "base/text.hpp"
#include "tests/testbench/replays.hpp"

namespace hcasim::test {
namespace {

RunResult run_clients(int clients, const std::string& mode, std::vector<std::string> overrides = {},
                      const std::string& adapter = "tavor", const std::string& workload = "nfs",
                      bool verify = false) {
  overrides.insert(overrides.begin(), {fmt::format("workload.clients={}", clients),
                                       fmt::format("workload.ios={}", 400 * clients)});
  return run_mode(mode, overrides, adapter, workload, verify);
}

double server_mtt_misses_per_io(const RunResult& result) {
  return result.per_io(result.nodes.back().counter(Counter::mtt_misses));
}

}  // namespace

TEST_CASE("two clients that their firmware limits give twice the rate of one") {
  const RunResult one = run_clients(1, "reg_phys_mr");
  const RunResult two = run_clients(2, "reg_phys_mr");
  CHECK(two.bottleneck == "client_firmware");
  CHECK(two.throughput_mb_s == Approx(2 * one.throughput_mb_s).epsilon(0.02));
  CHECK(two.command_count("SW2HW_MPT") == 800);
  REQUIRE(two.nodes.size() == 3);
  CHECK(two.nodes[1].name == "client1");
  CHECK(two.nodes[1].ios == 400);
  CHECK(two.nodes[2].role == "server");
  CHECK(two.nodes[2].ios == 800);
}

TEST_CASE("twelve clients fill the server's bus and share it evenly") {
  const std::string direction = GENERATE("workload.read_share=1", "workload.read_share=0");
  const RunResult result = run_clients(12, "reg_phys_mr", {direction, "server.serial_write_cost=0"});
  CHECK(result.bottleneck == "server_bus");
  CHECK(result.utilization.at("server_bus") > 0.9);
  CHECK(result.fairness->jain_index > 0.99);
  CHECK(result.fairness->slowest_mb_s > 0.9 * result.fairness->fastest_mb_s);
}

TEST_CASE(
    "a server that registers for each request is limited by its firmware, however many clients there are") {
  const RunResult result = run_clients(6, "fmr_pool", {"server.mode=reg_phys_mr"});
  CHECK(result.bottleneck == "server_firmware");
  CHECK(result.throughput_mb_s == Approx(run_clients(1, "reg_phys_mr").throughput_mb_s).epsilon(0.03));
  CHECK(result.nodes.back().commands.at("SW2HW_MPT").count == result.ios);
}

TEST_CASE("every byte of every client arrives, in every mode, with and without a shared receive queue") {
  const std::string adapter = GENERATE("tavor", "arbel");
  const std::string workload = GENERATE("nfs", "mpi");
  const std::string srq = GENERATE("server.srq=0", "server.srq=5");
  for (const std::string& mode : modes_for(config_of(adapter, {}, workload))) {
    INFO(adapter << " " << workload << " " << mode << " " << srq);
    const RunResult result =
        run_clients(3, mode,
                    {"workload.ios=45", "workload.read_share=0.5", "workload.size=loguniform:1B:100KiB",
                     "workload.reuse=0", "workload.footprint=16MiB", srq},
                    adapter, workload, true);
    CHECK(result.verify->checked_bytes == result.bytes);
    CHECK(result.verify->wrong_bytes + result.safety.wrong_page_accesses + result.safety.violations == 0);
  }
}

TEST_CASE("a shared receive queue makes clients retry only if it is shorter than their requests") {
  const std::string adapter = GENERATE("tavor", "arbel");
  const RunResult ample = run_clients(4, "fmr_pool", {"server.srq=128"}, adapter);
  CHECK(ample.counter(Counter::rnr_retries) == 0);
  CHECK(ample.throughput_mb_s ==
        Approx(run_clients(4, "fmr_pool", {}, adapter).throughput_mb_s).epsilon(0.01));
  CHECK(run_clients(4, "fmr_pool", {"server.srq=4"}, adapter).counter(Counter::rnr_retries) > 0);
}

TEST_CASE("the server's footprint follows its clients' data sets, and not the length of the run") {
  const std::vector<std::string> small{"workload.footprint=2MiB", "workload.reuse=0"};
  const RunResult one = run_clients(1, "fmr_pool", small);
  const RunResult many = run_clients(24, "fmr_pool", small);
  CHECK(one.nodes.back().footprint_bytes == 2 * mib);
  CHECK(many.nodes.back().footprint_bytes == 48 * mib);
  CHECK(run_clients(1, "fmr_pool", {small[0], "workload.ios=4000"}).nodes.back().footprint_bytes == 2 * mib);
  // A client goes round 1 MiB, and the MTT cache covers 8 MiB. A line covers one I/O.
  CHECK(server_mtt_misses_per_io(one) < 0.15);
  CHECK(server_mtt_misses_per_io(many) > 0.85);
}

TEST_CASE("the tail of the latencies follows the server's send quantum, and not the size of a burst") {
  const auto p99_with = [](const std::string& setting) {
    return run_clients(4, "fmr", {"workload.ios=3000", "workload.depth=4", "workload.read_share=1", setting},
                       "tavor", "srp")
        .latency_us.p99;
  };
  const double whole_bursts = p99_with("sim.burst=32KiB");
  CHECK(p99_with("sim.burst=2KiB") == Approx(whole_bursts).epsilon(0.05));
  CHECK(p99_with("adapter.send_quantum=2KiB") > 1.25 * whole_bursts);
}

TEST_CASE("a result says what the server's mode lacks, or leaves undone") {
  CHECK(run_clients(1, "fmr", {"server.mode=frwr"}).what_if_reason ==
        "the server's frwr needs adapter.fast_register=true, which its card lacks");
  CHECK_THAT(join(run_clients(1, "fmr", {"server.mode=mw"}).notes, "; "),
             ContainsSubstring("the server binds no window"));
}

TEST_CASE("a server that registers once pins its whole footprint") {
  const NodeResult server = run_clients(2, "fmr").nodes.back();
  CHECK(server.pinned_bytes_max == server.footprint_bytes);
}

TEST_CASE("a program that mostly waits for its I/O is limited by its depth, and not by its own pace") {
  const auto bottleneck_with_gap = [](const std::string& gap) {
    return replay_events(fmt::format("0 main write 1KiB\n+{0} main write 1KiB\n+{0} main write 1KiB\n", gap),
                         "fmr", {}, "nfs")
        .bottleneck;
  };
  CHECK(bottleneck_with_gap("0") == "depth");
  CHECK(bottleneck_with_gap("10ms") == "arrivals");
}

TEST_CASE("the server may be other hardware than its clients") {
  const RunResult result =
      run_clients(4, "fmr_pool", {"server.config=arbel", "server.set=link.rate=16Gbit/s"});
  CHECK(result.throughput_mb_s > 1064);  // More than a PCI-X bus, or a client's link, could carry.
  CHECK(result.nodes.back().counter(Counter::table_writes) == 0);
  CHECK_THROWS_WITH(run_clients(2, "fmr", {"server.set=protocol.slots=1"}),
                    ContainsSubstring("set it for all"));
}

TEST_CASE("a server on a faster link takes writes from slower clients side by side") {
  const RunResult result =
      run_clients(4, "fmr_pool",
                  {"workload.read_share=0", "server.serial_write_cost=0", "server.threads=128",
                   "link.rate=1Gbit/s", "server.set=link.rate=8Gbit/s"});
  CHECK(result.throughput_mb_s == Approx(4 * 125.0 * 1024 / (1024 + 30)).epsilon(0.05));
}

TEST_CASE("a trace is replayed by every client, or shared out by process or by device") {
  std::string text;
  for (int io = 0; io < 6; ++io) text += fmt::format("0 disk{} read 4KiB process=p{}\n", io, io == 0 ? 0 : 1);
  const auto ios_of_clients = [&](const std::string& spread) {
    const RunResult result =
        replay_events(text, "fmr", {"workload.clients=2", "workload.spread=" + spread}, "nfs");
    return std::pair(result.nodes[0].ios, result.nodes[1].ios);
  };
  using Ios = std::pair<std::uint64_t, std::uint64_t>;
  CHECK(ios_of_clients("copy") == Ios(6, 6));
  CHECK(ios_of_clients("process") == Ios(1, 5));
  CHECK(ios_of_clients("device") == Ios(3, 3));
}

TEST_CASE("slots are limited for each connection, and not in all") {
  const RunResult result =
      run_clients(3, "all_physical", {"workload.connections=40", "protocol.slots=128", "workload.ios=60"});
  CHECK(result.ios == 60);
}

}  // namespace hcasim::test

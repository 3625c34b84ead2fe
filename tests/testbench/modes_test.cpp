#include "testbench/results/result_json.hpp"
#include "tests/testbench/runs.hpp"

namespace hcasim::test {

TEST_CASE("on Tavor with nfs the modes stand as published") {
  const auto run = [](const std::string& mode) { return run_mode(mode, {"workload.ios=2000"}); };
  const RunResult pool = run("fmr_pool");
  const RunResult fmr = run("fmr");
  for (const RunResult& fills_the_bus : {pool, run("all_physical")}) {
    CHECK(fills_the_bus.throughput_mb_s > 680);
    CHECK(fills_the_bus.throughput_mb_s < 900);
    CHECK(fills_the_bus.bottleneck.ends_with("bus"));
  }
  CHECK(std::abs(run("mw").throughput_mb_s - 150) < 0.15 * 150);
  CHECK(run("reg_phys_mr").throughput_mb_s < fmr.throughput_mb_s / 2);
  CHECK(fmr.cpu_us_per_io > pool.cpu_us_per_io);
  CHECK(fmr.throughput_mb_s <= 1.03 * pool.throughput_mb_s);
}

TEST_CASE("cheaper binds speed up windows, and move no mode that has none") {
  for (const std::string& mode : modes_for(config_of("tavor"))) {
    if (mode == "mw_prebound") continue;  // It binds only during set-up.
    const RunResult before = run_mode(mode, {"workload.ios=200"});
    const RunResult after = run_mode(mode, {"workload.ios=200", "bind.execute=1us", "bind.dma_flush=1us"});
    INFO(mode);
    if (mode.starts_with("mw")) {
      CHECK(after.throughput_mb_s > 2 * before.throughput_mb_s);
    } else {
      CHECK(serialize_result(after) == serialize_result(before));
    }
  }
}

TEST_CASE("every byte arrives in the right place, in every mode on every adapter") {
  const std::string adapter = GENERATE("tavor", "arbel", "sinai");
  const std::string workload = GENERATE("nfs", "mpi");
  const std::vector<std::string> overrides{"workload.ios=40",
                                           "workload.read_share=0.5",
                                           "workload.size=loguniform:1B:200KiB",
                                           "workload.buffer_offset=1000B",
                                           "workload.reuse=0",
                                           "workload.footprint=16MiB"};
  for (const std::string& mode : modes_for(config_of(adapter, {}, workload))) {
    INFO(adapter << " " << workload << " " << mode);
    const RunResult result = run_mode(mode, overrides, adapter, workload, true);
    CHECK(result.failed_ios == 0);
    CHECK(result.verify->checked_bytes == result.bytes);
    CHECK(result.verify->wrong_bytes == 0);
  }
}

TEST_CASE("each mode does the commands, binds and RDMAs that its steps call for") {
  const auto run = [](const std::string& mode, const std::string& extra = "workload.seed=1") {
    return run_mode(mode, {"workload.ios=100", extra});
  };
  const RunResult registered = run("reg_phys_mr");
  for (const char* command : {"WRITE_MTT", "SW2HW_MPT", "HW2SW_MPT"})
    CHECK(registered.command_count(command) == 100);
  CHECK(run("reg_direct").command_count("WRITE_MTT") == 0);
  CHECK(run("fmr").command_count("SYNC_TPT") == 100);
  CHECK(run("fmr_hw2sw").command_count("SYNC_TPT") == 0);
  CHECK(run("mw").counter(Counter::binds) == 1600);
  CHECK(run("mw", "workload.layout=contiguous").counter(Counter::binds) == 200);
  CHECK(run("all_physical").counter(Counter::chunks) == 800);
  CHECK(run("all_physical", "protocol.max_chunks=3").counter(Counter::requests) == 300);
  CHECK(run("fmr", "workload.size=128KiB").counter(Counter::requests) == 400);
  CHECK(run("fmr", "workload.size=512B").counter(Counter::fmr_maps) == 0);
  CHECK(run("bounce").counter(Counter::copied_bytes) == 100 * 32 * kib);
}

TEST_CASE("the default run sees the pool flush recur, and a short one says that it did not") {
  const RunResult whole = run_mode("fmr_pool", {});
  CHECK(whole.counter(Counter::pool_flushes) >= 2);
  CHECK(whole.notes.empty());
  CHECK_THAT(run_mode("fmr_pool", {"workload.ios=500"}).notes.at(0), ContainsSubstring("pool_flushes"));
}

TEST_CASE("the audit tells what each mode leaves exposed") {
  const auto safety = [](const std::string& mode) {
    return run_mode(mode, {"workload.ios=300", "workload.size=6000B", "workload.reuse=0"}).safety;
  };
  for (const char* tight : {"reg_phys_mr", "reg_direct", "mw", "bounce"})
    CHECK(safety(tight).leaves_nothing_exposed());
  CHECK(safety("fmr").excess_bytes_max == 8192 - 6000);
  CHECK(safety("fmr").linger_us_max == 0);
  CHECK(safety("all_physical").excess_bytes_max == 16 * gib - 6000);
  for (const char* lazy : {"fmr_pool", "mw_async", "mw_prebound", "frwr"}) {
    CHECK(safety(lazy).linger_us_mean > 0);
    CHECK(safety(lazy).writable);
  }
  CHECK_FALSE(
      run_mode("frwr", {"workload.ios=50", "workload.size=6000B", "workload.read_share=0"}).safety.writable);
}

TEST_CASE("a registration cache without coherence reaches the wrong pages, and each cure has its cost") {
  const auto run = [](const std::string& coherence) {
    return run_mode("pin_cache",
                    {"workload.ios=200", "workload.size=64KiB", "workload.remap_share=0.5",
                     "workload.footprint=16MiB", "pin_cache.coherence=" + coherence},
                    "tavor", "mpi", true);
  };
  const RunResult none = run("none");
  CHECK(none.safety.wrong_page_accesses > 0);
  CHECK(none.verify->wrong_bytes > 0);
  for (const std::string cure : {"hooks", "notify", "remap", "reserve"}) {
    INFO(cure);
    const RunResult cured = run(cure);
    CHECK(cured.safety.wrong_page_accesses == 0);
    CHECK(cured.verify->wrong_bytes == 0);
    CHECK(cured.sim_seconds > none.sim_seconds);
    CHECK((cured.reserved_address_bytes_max > 0) == (cure == "reserve"));
  }
}

TEST_CASE("buffers of mixed sizes that reserved addresses have moved stay apart") {
  const RunResult result = run_mode(
      "pin_cache",
      {"workload.ios=1500", "workload.size=loguniform:16KiB:100KiB", "workload.remap_share=0.3",
       "workload.reuse=0", "workload.depth=8", "workload.footprint=4MiB", "pin_cache.coherence=reserve"},
      "tavor", "mpi", true);
  CHECK(result.failed_ios == 0);
  CHECK(result.safety.wrong_page_accesses == 0);
  CHECK(result.verify->wrong_bytes == 0);
  CHECK(result.counter(Counter::requests) > result.ios);
}

TEST_CASE("SYNC_TPT slows a neighbour more than HW2SW_MPT does") {
  const auto slowdown = [](const std::string& mode) {
    return run_mode(mode,
                    {"workload.ios=300", "workload.size=1KiB", "workload.depth=1", "background.depth=4"})
        .background->slowdown;
  };
  CHECK(slowdown("fmr") > slowdown("fmr_hw2sw") + 0.005);
}

TEST_CASE("a fence holds only its own QP, so windows gain from more connections") {
  const auto speed = [](const char* connections) {
    return run_mode("mw", {"workload.ios=300", "bind.execute=3us", "bind.dma_flush=10us", connections})
        .throughput_mb_s;
  };
  CHECK(speed("workload.connections=2") > 1.6 * speed("workload.connections=1"));
}

TEST_CASE("a server that registers for each request becomes the bottleneck") {
  CHECK(run_mode("fmr_pool", {"workload.ios=300", "server.mode=reg_phys_mr"}).bottleneck ==
        "server_firmware");
}

TEST_CASE("bursts of one packet change the presets by less than 5%") {
  const std::string adapter = GENERATE("tavor", "arbel");
  const auto [workload, mode] = GENERATE(table<std::string, std::string>({{"nfs", "fmr"},
                                                                          {"nfs", "mw"},
                                                                          {"srp", "fmr_pool"},
                                                                          {"sdp", "fmr_pool"},
                                                                          {"mpi", "pin_cache"},
                                                                          {"dat", "mw"}}));
  INFO(adapter << " " << workload << " " << mode);
  const RunResult coarse = run_mode(mode, {"workload.ios=400"}, adapter, workload);
  const RunResult fine = run_mode(mode, {"workload.ios=400", "sim.burst=256B"}, adapter, workload);
  CHECK(coarse.throughput_mb_s == Approx(fine.throughput_mb_s).epsilon(0.05));
  CHECK(coarse.latency_us.mean == Approx(fine.latency_us.mean).epsilon(0.05));
}

TEST_CASE("failed I/Os come with the limit that they met") {
  const RunResult result =
      run_mode("reg_mr", {"workload.ios=4", "workload.footprint=8MiB", "os.lock_limit=1B"}, "tavor", "dat");
  CHECK(result.failed_ios == 4);
  CHECK_THAT(result.failure_cause, ContainsSubstring("os.lock_limit"));
}

TEST_CASE("a run stops with an error at 100 simulated days") {
  const std::vector<std::string> failures = failures_on_nodes(config_of("tavor"), [](Cluster& /*nodes*/) {
    Cluster::pass(max_simulated_time - Time::from_seconds(1));
    note_check(false, "the last second was reached");
    Cluster::pass(Time::from_seconds(2));
    note_check(false, "the run went on");
  });
  REQUIRE(failures.size() == 2);
  CHECK_THAT(failures[1], ContainsSubstring("more than 100 simulated days"));
}

TEST_CASE("a deadlock is an error that says who waits for what") {
  const std::vector<std::string> failures = failures_on_nodes(config_of("tavor"), [](Cluster& nodes) {
    nodes.server().start("janitor", [&] { nodes.server().platform.sleep("a bucket"); })->join();
  });
  CHECK_THAT(failures.at(0), ContainsSubstring("on the server, janitor waits for a bucket"));
}

}  // namespace hcasim::test

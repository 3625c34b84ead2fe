// No finding depends on how it is simulated.

#include "testbench/results/result_json.hpp"
#include "tests/testbench/runs.hpp"

namespace hcasim::test {
namespace {

bool has_note(const RunResult& result, std::string_view words) {
  return std::any_of(result.notes.begin(), result.notes.end(),
                     [&](const std::string& note) { return note.find(words) != std::string::npos; });
}

class IdleRecorder final : public Recorder, private ProbeListener {
  void attach(std::string_view /*node*/, Probe& probe, Time /*start*/) override { probe.listen(*this); }
  void finish(Time /*end*/) override {}
  bool wants_timeline() const override { return true; }
};

}  // namespace

TEST_CASE("a window of four times the depth after a warm-up agrees with a long run") {
  const std::string adapter = GENERATE("tavor", "arbel");
  const std::string mode =
      GENERATE("reg_phys_mr", "reg_direct", "fmr", "frwr", "mw", "all_physical", "bounce");
  const std::string share = GENERATE("workload.read_share=1", "workload.read_share=0");
  INFO(adapter << " " << mode << " " << share);
  // Here firmware and link are within 5% of each other, and the queue moves from one to the other only
  // slowly.
  const bool has_two_bottlenecks = adapter == "arbel" && mode == "fmr" && share.ends_with('1');
  const std::uint64_t ios = has_two_bottlenecks ? 2000 : 128;
  const RunResult window =
      run_mode(mode, {share, "workload.warmup=300", "workload.ios=" + std::to_string(ios)}, adapter);
  const RunResult whole = run_mode(mode, {share, "workload.ios=2000"}, adapter);
  CHECK(window.ios == ios);
  CHECK(window.throughput_mb_s == Approx(whole.throughput_mb_s).epsilon(0.05));
  const bool is_unsettled = has_note(window, "slow to settle");
  CHECK((is_unsettled || window.cpu_us_per_io == Approx(whole.cpu_us_per_io).epsilon(0.05)));
  if (mode == "reg_phys_mr" || mode == "mw" || has_two_bottlenecks) CHECK_FALSE(is_unsettled);
  // Copies slow each other while the loop fills, so with those a window of this length may be called short.
  if (mode == "bounce") return;
  CHECK(window.latency_us.mean == Approx(whole.latency_us.mean).epsilon(0.05));
  CHECK_FALSE(has_note(window, "window is short"));
}

TEST_CASE("after a warm-up reg_phys_mr is no faster than its three commands allow") {
  const Config config = config_of("tavor");
  const double commands_us =
      (config.number("firmware.WRITE_MTT.base") + config.number("firmware.SW2HW_MPT.base") +
       config.number("firmware.HW2SW_MPT.base")) /
      1e6;
  const RunResult result = run_mode("reg_phys_mr", {"workload.warmup=1000", "workload.ios=100"});
  CHECK(result.throughput_mb_s <= 32768 / commands_us);
  CHECK(result.commands_per_io() == 3);
}

TEST_CASE("a window that is short beside the depth says so, and does not beat the link") {
  const RunResult result = run_mode("fmr_pool",
                                    {"workload.size=256KiB", "workload.depth=256", "workload.warmup=20",
                                     "workload.ios=20", "workload.read_share=1", "workload.connections=8"},
                                    "arbel", "srp");
  CHECK(result.throughput_mb_s <= 1000);
  CHECK(has_note(result, "window is short"));
}

TEST_CASE("hit rates and misses do not follow the size of a burst") {
  const std::string adapter = GENERATE("tavor", "arbel");
  const std::string mode = GENERATE("fmr", "reg_phys_mr", "mw");
  const std::string share = GENERATE("workload.read_share=1", "workload.read_share=0");
  INFO(adapter << " " << mode << " " << share);
  const RunResult coarse = run_mode(mode, {"workload.ios=300", share}, adapter);
  const RunResult fine = run_mode(mode, {"workload.ios=300", share, "sim.burst=1KiB"}, adapter);
  for (const auto& [hits, misses] : {std::pair(Counter::mpt_hits, Counter::mpt_misses),
                                     std::pair(Counter::mtt_hits, Counter::mtt_misses)}) {
    CHECK(*coarse.hit_rate(hits, misses) == Approx(*fine.hit_rate(hits, misses)).margin(0.03));
    CHECK(coarse.per_io(coarse.counter(misses)) ==
          Approx(fine.per_io(fine.counter(misses))).epsilon(0.1).margin(0.05));
  }
}

TEST_CASE("recording a timeline changes nothing in a result") {
  const auto [workload, mode] =
      GENERATE(table<std::string, std::string>({{"nfs", "fmr"}, {"srp", "mw"}, {"mpi", "pin_cache"}}));
  Job job{.config = config_of("tavor", {"workload.ios=100", "workload.footprint=8MiB"}, workload),
          .mode = mode};
  const RunResult plain = run_job(job);
  job.make_recorder = [] { return std::make_unique<IdleRecorder>(); };
  CHECK(serialize_result(run_job(job)) == serialize_result(plain));
}

TEST_CASE("polling while the program computes is no cost of its I/O") {
  const auto cpu_with_gaps_of = [](const std::string& gap) {
    return run_mode("pin_all",
                    {"workload.ios=20", "workload.size=64KiB", "workload.footprint=8MiB",
                     "workload.pace=recorded", "workload.interval=" + gap},
                    "tavor", "mpi")
        .cpu_us_per_io;
  };
  CHECK(cpu_with_gaps_of("1s") == Approx(cpu_with_gaps_of("1ms")).epsilon(0.01));
}

TEST_CASE("values that let software spin do not stop a run") {
  CHECK(run_mode("fmr", {"workload.ios=1", "background.depth=4", "driver.post_send=50us"}).ios == 1);
  CHECK(run_mode("fmr", {"workload.ios=1", "bus.write_latency=0", "bus.lane_rate=1000000MB/s"}).ios == 1);
}

TEST_CASE("a background stream rests through idle hours, and is not slowed by them") {
  const RunResult result = run_mode(
      "fmr", {"workload.ios=24", "workload.pace=recorded", "workload.interval=1h", "background.depth=2"});
  CHECK(result.sim_seconds == Approx(23 * 3600));
  CHECK(result.background->slowdown == Approx(0).margin(1e-6));
}

TEST_CASE("a run that makes no progress ends with an error that says who spins and who waits") {
  const std::vector<std::string> failures = failures_on_nodes(config_of("tavor"), [](Cluster& nodes) {
    nodes.watch([] { return 0; }, 1000);
    nodes.client().start("clock watcher", [&] {
      while (true) nodes.client().platform.sleep_for(Time::from_us(1));
    });
    nodes.server().start("janitor", [&] { nodes.server().platform.sleep("a bucket"); })->join();
  });
  CHECK_THAT(failures.at(0), ContainsSubstring("no progress") &&
                                 ContainsSubstring("on the client, clock watcher spins") &&
                                 ContainsSubstring("janitor waits for a bucket"));
}

}  // namespace hcasim::test

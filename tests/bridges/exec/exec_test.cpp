#ifdef HCASIM_WITH_EXEC

#include <fmt/core.h>

#include <iterator>
#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/bridges/tools.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {
namespace {

/// Runs the program as a server on mthca0 and, once that listens, as a client on mthca1. Both must succeed.
Finished run_both_ends(const Scratch& scratch, const std::string& program, const std::string& options = "") {
  scratch.write("both.sh", fmt::format(R"({0} -d mthca0 -p {1} &
until grep -qs ':{1:04X} 0*:0000 0A' /proc/net/tcp /proc/net/tcp6; do kill -0 $! || exit 1; sleep 0.02; done
{0} -d mthca1 -p {1} localhost || {{ kill $!; exit 1; }}
wait $!
)",
                                       program, free_tcp_port()));
  Finished run = scratch.run(fmt::format("{} {} -- sh both.sh", guarded_exec, options));
  INFO(run.out << run.err);
  REQUIRE(run.status == 0);
  return run;
}

/// The words after `name` in its row of the account: count, mean, unit, total, unit, for each device.
std::vector<std::string> account_row(const Finished& run, const std::string& name) {
  const std::size_t start = run.err.find("\n  " + name + "  ");
  INFO(run.err);
  REQUIRE(start != std::string::npos);
  const std::size_t first = start + 3 + name.size();
  std::istringstream row(run.err.substr(first, run.err.find('\n', first) - first));
  return {std::istream_iterator<std::string>(row), {}};
}

}  // namespace

TEST_CASE("verbs behave as their manual pages say") {
  const std::string scenario =
      GENERATE("transfers", "loopback", "bad_rkey", "other_errors", "windows", "events", "refusals",
               "spinning", "late_peer", "wrong_lid", "overrun", "datagrams", "unreliable", "atomics",
               "shared_receives", "resize", "capacities", "reregistration");
  const std::string adapter = GENERATE("tavor", "arbel");
  const Finished run =
      Scratch().run(fmt::format("{} --config {} -- exec_scenarios {}", guarded_exec, adapter, scenario));
  INFO(scenario << " on " << adapter << ": " << run.err);
  CHECK(run.status == 0);
  CHECK_THAT(run.err, !ContainsSubstring("STALE"));
}

TEST_CASE("time goes on when a thread falls asleep while no core is free") {
  const Finished run = Scratch().run(
      fmt::format("{} --set host.cores=1 -- exec_scenarios sleep_without_a_core", guarded_exec));
  INFO(run.err);
  REQUIRE(run.status == 0);
  CHECK(account_row(run, "ibv_dereg_mr").at(0) == "50");
}

TEST_CASE("a datagram to a group reaches its members behind a switch") {
  const Finished run = Scratch().run(fmt::format("{} --nodes 3 -- exec_scenarios multicast", guarded_exec));
  INFO(run.err);
  CHECK(run.status == 0);
  CHECK_THAT(run.err, ContainsSubstring("mthca2 delivered 140 bytes"));
}

TEST_CASE("DMA to memory that was unmapped while registered misses the new mapping, and is reported") {
  const Finished run = Scratch().run(fmt::format("{} -- exec_scenarios stale_registration", guarded_exec));
  INFO(run.err);
  CHECK(run.status == 0);
  CHECK_THAT(run.err, ContainsSubstring("STALE REGISTRATION on mthca1"));
  CHECK_THAT(run.err, ContainsSubstring("(writes: 1,"));
}

TEST_CASE("a process that is killed has its resources released, and its peer gets an error") {
  const std::string scenario = GENERATE("dead_target", "dead_sender");
  const Finished run = Scratch().run(fmt::format("{} -- exec_scenarios {}", guarded_exec, scenario));
  INFO(scenario << ": " << run.err);
  CHECK(run.status == 0);
  // Nobody called a verb to destroy anything, yet every CQ that was made has gone.
  CHECK(account_row(run, "HW2SW_CQ").at(5) == account_row(run, "SW2HW_CQ").at(5));
}

TEST_CASE("ibv_devices and ibv_devinfo find two adapters of the configured kind") {
  const Finished run =
      Scratch().run(fmt::format("{} --config arbel -- sh -c 'ibv_devices && ibv_devinfo -v'", guarded_exec));
  CHECK(run.status == 0);
  for (const char* text :
       {"mthca0", "mthca1", "25218", "PORT_ACTIVE", "fe80:0000:0000:0000:0002:c902:0000:0021"}) {
    CHECK_THAT(run.out, ContainsSubstring(text));
  }
}

TEST_CASE("ibv_rc_pingpong gets its bytes, by polling and by events") {
  const std::string option = GENERATE("-c", "-c -e", "-c -g 0 -s 20000");
  const Finished run = run_both_ends(Scratch(), "ibv_rc_pingpong -n 50 " + option);
  CHECK_THAT(run.out, ContainsSubstring("50 iters"));
  CHECK_THAT(run.out, !ContainsSubstring("invalid data"));
  CHECK(account_row(run, "ibv_post_send").at(0) == "50");
  CHECK_THAT(run.err, ContainsSubstring("own clocks show wall time"));
  CHECK_THAT(run.err, ContainsSubstring("Time between calls counts as zero"));
}

TEST_CASE("the ping-pongs over UD, UC and an SRQ get their bytes") {
  const std::string program = GENERATE("ibv_ud_pingpong", "ibv_uc_pingpong", "ibv_srq_pingpong");
  const Finished run = run_both_ends(Scratch(), program + " -c -n 50");
  CHECK_THAT(run.out, ContainsSubstring("50 iters"));
  CHECK_THAT(run.out, !ContainsSubstring("invalid data"));
}

TEST_CASE("other vendors' libraries survive our context") {
  // libfabric offers it to each of them. Then it finds that our datagrams will do.
  const Finished run = Scratch().run(fmt::format("{} -- fi_info -p verbs", guarded_exec));
  INFO(run.err);
  CHECK(run.status == 0);
  CHECK_THAT(run.out, ContainsSubstring("mthca1-dgram"));
}

TEST_CASE("UCX finds the devices, and moves large messages by RDMA reads") {
  const Finished run = Scratch().run(fmt::format(
      "UCX_TLS=rc,self {} -- mpirun --allow-run-as-root --oversubscribe -np 2 --mca oob_tcp_if_include lo "
      "--mca pml ucx --mca pml_ucx_devices any NPopenmpi -i -n 2 -p 0 -l 1048576 -u 1048576",
      guarded_exec));
  INFO(run.out << run.err);
  CHECK(run.status == 0);
  CHECK_THAT(run.out + run.err, ContainsSubstring("Integrity check passed"));
  CHECK(std::stoi(account_row(run, "RDMA read").at(0)) >= 2);
}

TEST_CASE("Open MPI's own registration cache saves the commands that our modes predict", "[long]") {
  const Finished run = Scratch().run(
      "SIZES=65536 timeout 600 \"$SOURCE/examples/studies/open-mpi\" out | tail -n 2 | cut -c30-");
  INFO(run.out << run.err);
  std::istringstream rows(run.out);
  // A rank sends and receives 260 messages in all, from a few buffers.
  for (const char* source : {"Open MPI", "replay"}) {
    CAPTURE(source);
    int without_cache = 0;
    int with_cache = 0;
    std::string rest;
    std::getline(rows >> without_cache >> with_cache, rest);
    CHECK(without_cache - with_cache == Approx(260).margin(8));
  }
}

TEST_CASE("kill -9 leaves no process and no folder") {
  const std::string command = GENERATE("exec", "record -o killed.trace");
  const Scratch scratch;
  const Finished run = scratch.run(fmt::format(R"sh(mkdir t
TMPDIR=$PWD/t hcasim {} -- sh -c 'sleep 100 & echo $! >pid; wait' &
until [ -s pid ]; do sleep 0.02; done
ls t | wc -l
kill -9 $!
timeout 60 sh -c 'while [ -e /proc/$(cat pid) ] || [ -n "$(ls t)" ]; do sleep 0.02; done')sh",
                                               command));
  CHECK(run.out == "1\n");
  CHECK(run.status == 0);
  CHECK_FALSE(scratch.exists("killed.trace"));
}

TEST_CASE("perftest's programs run to the end") {
  const std::string program =
      GENERATE("ib_write_bw", "ib_read_lat", "ib_read_lat -e", "ib_send_bw", "ib_write_lat", "ib_atomic_lat");
  const Finished run = run_both_ends(Scratch(), program + " -F -n 40");
  CHECK_THAT(run.out, ContainsSubstring("#iterations"));
  CHECK_THAT(run.err, !ContainsSubstring("that failed"));
}

TEST_CASE("a parameter changes the simulated time of the verb that depends on it") {
  const Finished run = Scratch().run(
      fmt::format("{} --set firmware.SW2HW_MPT.base=50ms -- exec_scenarios transfers", guarded_exec));
  const std::vector<std::string> row = account_row(run, "ibv_reg_mr");
  CHECK(row.at(0) == "1");
  CHECK(std::stod(row.at(1)) == Approx(50).epsilon(0.1));
  CHECK(row.at(2) == "ms");
}

TEST_CASE("a recorded run holds its registrations, binds and I/Os, and replays") {
  const Scratch scratch;
  REQUIRE(scratch.run(fmt::format("{} --record w.trace -- exec_scenarios windows", guarded_exec)).status ==
          0);
  for (const char* event : {" reg 300000 ", " bind 4096 ", " bind 0 ", " write 4096 ", " dereg "}) {
    CHECK_THAT(scratch.read("w.trace"), ContainsSubstring(event));
  }

  run_both_ends(scratch, "ibv_rc_pingpong -n 10 -s 8192", "--record p.trace");
  const Finished replay = scratch.run("hcasim compare p.trace --modes as_recorded,reg_mr,pin_cache --json");
  INFO(replay.err);
  REQUIRE(replay.status == 0);
  const nlohmann::json results = nlohmann::json::parse(replay.out).at("results");
  REQUIRE(results.size() == 3);
  for (const nlohmann::json& result : results) {
    // Each end sends ten messages and receives ten.
    CHECK(result.at("bytes") == 40 * 8192);
    CHECK(result.at("failed_ios") == 0);
  }
}

TEST_CASE("the timeline of a run shows its verbs and commands") {
  const Scratch scratch;
  REQUIRE(scratch.run(fmt::format("{} --timeline t.json -- exec_scenarios transfers", guarded_exec)).status ==
          0);
  const std::string timeline = scratch.read("t.json");
  CHECK(nlohmann::json::accept(timeline));
  for (const char* name : {"mthca1", "ibv_reg_mr", "SW2HW_MPT"})
    CHECK_THAT(timeline, ContainsSubstring(name));
}

TEST_CASE("exec passes on the command's output and status, and leaves nothing behind") {
  const Scratch scratch;
  const Finished run =
      scratch.run("mkdir t; TMPDIR=$PWD/t hcasim exec -- sh -c 'echo hello; exit 7'; echo $?; ls t");
  CHECK(run.out == "hello\n7\n");
}

TEST_CASE("a full disk stops exec at once, and keeps the older file") {
  const std::string option = GENERATE("--timeline", "--record");
  const Scratch scratch;
  scratch.write("out.json", "older");
  const Finished run = scratch.run(
      fmt::format("ulimit -f 8; {} {} out.json -- sh -c 'while exec_scenarios transfers; do :; done'",
                  guarded_exec, option));
  CHECK(run.status == 2);
  CHECK_THAT(run.err, ContainsSubstring("out.json: cannot write: File too large"));
  CHECK(scratch.read("out.json") == "older");
}

TEST_CASE("a command that opens no device leaves an older trace as it was") {
  const Scratch scratch;
  scratch.write("app.trace", "older");
  CHECK_THAT(scratch.run("hcasim exec --record app.trace -- false").err,
             ContainsSubstring("app.trace was not written"));
  CHECK(scratch.read("app.trace") == "older");
}

TEST_CASE("exec refuses bad input before it runs anything") {
  const Scratch scratch;
  for (const char* words : {"", "-- no-such-program", "--set no.such=1 -- touch ran",
                            "--record no/folder -- touch ran", "--timeline t.txt -- touch ran",
                            "--nodes 0 -- touch ran", "--timeline t.csv --record t.csv -- touch ran"}) {
    INFO(words);
    CHECK(scratch.run(fmt::format("hcasim exec {}", words)).status == 2);
  }
  CHECK_FALSE(scratch.exists("ran"));
}

}  // namespace hcasim::test

#endif

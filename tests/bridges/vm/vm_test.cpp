#include <fmt/format.h>

#include <algorithm>

#include "tests/bridges/tools.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {
namespace {

double figure_after(const std::string& label, const std::string& text) {
  const std::size_t start = text.find(label);
  REQUIRE(start != std::string::npos);
  return std::stod(text.substr(start + label.size()));
}

}  // namespace

TEST_CASE("Linux's driver, opensm, IPoIB, the verbs and SRP work on the model", "[long]") {
  const std::string adapter = GENERATE("tavor", "arbel");
  const Finished run = Scratch().run(
      fmt::format("{} --config {} -- sh \"$SOURCE/tests/bridges/vm/linux-stack\"", cached_vm(), adapter));
  INFO(adapter << "\n" << run.out << run.err);
  REQUIRE(run.status == 0);
  for (const char* step : {"ibstat", "ping", "perfquery", "rping 2", "ibv_rc_pingpong 2", "ibv_srq_pingpong",
                           "srp", "loading and unloading"})
    CHECK_THAT(run.out, ContainsSubstring(fmt::format("passed {} on node1", step)));
  CHECK_THAT(run.out, ContainsSubstring("passed loading and unloading on node0"));
  CHECK_THAT(run.err, ContainsSubstring("SW2HW_SRQ"));
  if (adapter != "tavor") return;
  // Published for Tavor on PCI-X, in microseconds and MiB/s. These are figures of the simulated clock.
  CHECK(figure_after("write_lat", run.out) == Approx(5.44).epsilon(0.15));
  CHECK(figure_after("write_bw", run.out) == Approx(820.5).epsilon(0.15));
}

TEST_CASE("guests do the same twice, and pass on their output, status and timeline", "[long]") {
  const Scratch scratch;
  scratch.write("guest.sh", R"(
    ibstat >/dev/null
    for line in $(seq 500); do
      echo $HCASIM_NODE >>shared
      [ $HCASIM_NODE = 0 ] || : "is slower, so that some writes coincide"
    done
    date +%N
    echo complaint >&2
    exit 7
  )");
  const std::string command = fmt::format(
      "mkdir -p t; TMPDIR=$PWD/t {} --set firmware.MAD_IFC.base=7ms --timeline t.csv -- sh guest.sh",
      cached_vm());
  const Finished first = scratch.run(command);
  INFO(first.out << first.err);
  CHECK(first.status == 7);
  CHECK(first.out.size() == 2 * std::string_view("123456789\n").size());
  CHECK_THAT(first.err,
             ContainsSubstring("complaint\n") && ContainsSubstring("MAD_IFC") && ContainsSubstring(" 7 ms"));
  const std::string shared = scratch.read("shared");
  CHECK(std::ranges::count(shared, '0') == 500);
  CHECK(std::ranges::count(shared, '1') == 500);
  CHECK_THAT(shared, ContainsSubstring("0\n1\n0\n1\n"));
  const std::string timeline = scratch.read("t.csv");
  CHECK_THAT(timeline, ContainsSubstring("MAD_IFC"));

  // SIGIO wakes QEMU's main thread at moments that the host chooses. It is safe once the guests have booted.
  scratch.run("rm shared t.csv");
  const Finished disturbed = scratch.run(fmt::format(R"(
    {} &
    until grep -qs alive t/*/exchange/events || ! kill -0 $!; do sleep 0.01; done
    emulators=$(pgrep -f "qemu-system.*$PWD/t/")
    while kill -IO $emulators; do echo; done >signals
    wait
  )",
                                                     command));
  CHECK(scratch.read("signals").size() > 1000);
  CHECK(disturbed.out == first.out);
  CHECK(scratch.read("shared") == shared);
  CHECK((scratch.read("t.csv") == timeline));
}

TEST_CASE("a guest loads the user's own module, and does the same twice with it", "[long]") {
  const Scratch scratch;
  const std::string one_guest = cached_vm() + " --nodes 1";
  REQUIRE(scratch.run(one_guest + " -- sh -c 'cp $(modinfo -n ib_mthca) .'").status == 0);
  const std::string command = one_guest + " --kernel ib_mthca.ko -- sh -c 'modinfo -n ib_mthca; date +%N'";
  const Finished first = scratch.run(command);
  INFO(first.err);
  CHECK_THAT(first.out, ContainsSubstring("updates/ib_mthca.ko"));
  CHECK(scratch.run(command).out == first.out);
}

TEST_CASE("a guest that is stopped just after cmpxchg16b keeps its flags", "[long]") {
  const Finished run = Scratch().run(fmt::format("{} --nodes 1 -- exchange_pair", cached_vm()));
  INFO(run.err);
  CHECK(run.status == 0);
}

TEST_CASE("a guest's panic is an error that shows its console, and leaves nothing behind", "[long]") {
  const Scratch scratch;
  const Finished run =
      scratch.run(fmt::format("mkdir t; TMPDIR=$PWD/t {} --nodes 1 -- sh -c 'echo c >/proc/sysrq-trigger'; "
                              "echo $?; ls t; pgrep -f \"$PWD/t/\"",
                              cached_vm()));
  CHECK(run.out == "3\n");
  CHECK_THAT(run.err, ContainsSubstring("node0") && ContainsSubstring("Kernel panic"));
}

TEST_CASE("a command that outlasts the timeout is an error that names the clock", "[long]") {
  const Finished run = Scratch().run(fmt::format("{} --nodes 1 -- sleep 1d", cached_vm()));
  CHECK(run.status == 3);
  CHECK_THAT(run.err, ContainsSubstring("--timeout of 20 min by its own clock"));
}

TEST_CASE("vm refuses what Linux could not drive, before it fetches anything") {
  const auto [options, reason] = GENERATE(table<std::string, std::string>({
      {"--config connectx5", "its real driver does not know"},
      {"--set iommu.mode=strict", "guests have no IOMMU"},
      {"--kernel nowhere", "no such file"},
      {"--nodes 0", "--nodes"},
  }));
  const Scratch scratch;
  const Finished run = scratch.run(fmt::format("HCASIM_CACHE=cache hcasim vm {} -- true", options));
  CHECK(run.status == 2);
  CHECK_THAT(run.err, ContainsSubstring(reason));
  CHECK_FALSE(scratch.exists("cache"));
}

}  // namespace hcasim::test

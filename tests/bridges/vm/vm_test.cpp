#include <fmt/format.h>

#include <set>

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

TEST_CASE("a guest can do the same twice, and passes on its output, status and timeline", "[long]") {
  const Scratch scratch;
  const std::string command = fmt::format(
      "{} --nodes 1 --set firmware.MAD_IFC.base=7ms --timeline t.csv -- sh -c "
      "'ibstat >/dev/null; date +%N; echo $HCASIM_NODE >node; echo complaint >&2; exit 7'",
      cached_vm());
  const Finished first = scratch.run(command);
  INFO(first.out << first.err);
  CHECK(first.status == 7);
  CHECK(first.out.size() == std::string_view("123456789\n").size());
  CHECK_THAT(first.err,
             ContainsSubstring("complaint\n") && ContainsSubstring("MAD_IFC") && ContainsSubstring(" 7."));
  CHECK(scratch.read("node") == "0\n");
  const std::string timeline = scratch.read("t.csv");
  CHECK_THAT(timeline, ContainsSubstring("MAD_IFC"));

  // Some runs are slightly off, as docs/vm.md says, so this asks only that two of several agree.
  constexpr std::size_t most_runs = 5;
  std::set<std::string> seen{first.out + timeline};
  bool repeated = false;
  while (!repeated && seen.size() < most_runs) {
    scratch.run("rm node t.csv");
    const std::string out = scratch.run(command).out;
    repeated = !seen.insert(out + scratch.read("t.csv")).second;
  }
  CHECK(repeated);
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

#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

// --timeline and --timeline-window, as a user types them.

namespace hcasim::test {
namespace {

/// Would run for hours.
const std::string endless_run = "timeout 60 hcasim run nfs --mode fmr --ios 1e10 ";

TEST_CASE("each --timeline gets the format of its ending, and the window applies") {
  const Scratch scratch;
  REQUIRE(scratch
              .run("hcasim run nfs --mode fmr --ios 100 --timeline t.JSON --timeline t.vcd --timeline t.csv "
                   "--timeline-window 1ms..2ms")
              .status == 0);
  CHECK(nlohmann::json::accept(scratch.read("t.JSON")));
  CHECK(scratch.read("t.csv").starts_with("kind,node,name,"));
  CHECK_THAT(scratch.read("t.vcd"),
             ContainsSubstring("$enddefinitions $end\n#1000000\n") && ContainsSubstring("\n#2000000\n"));
}

TEST_CASE("a timeline that cannot be had is refused before the simulation") {
  const auto [options, message] = GENERATE(table<std::string, std::string>({
      {"--timeline t.txt", ".vcd (GTKWave)"},
      {"--timeline absent/t.json", "absent/t.json: cannot write"},
      {"--timeline t.json --timeline ./t.json", "is the file of --timeline too"},
      {"--timeline t.json --report t.json", "is the file of --timeline too"},
      {"--timeline-window 1ms..2ms", "it needs --timeline"},
      {"--timeline t.json --timeline-window 2ms..1ms", "ends after it begins"},
      {"--timeline t.json --timeline-window ..101d", "--timeline-window"},
  }));
  const Scratch scratch;
  const Finished run = scratch.run(endless_run + options);
  CHECK(run.status == 2);
  CHECK_THAT(run.err, ContainsSubstring(message));
  CHECK_FALSE(scratch.exists("t.json"));
}

TEST_CASE("a waveform is refused if there is nowhere to sort it") {
  CHECK_THAT(Scratch().run("TMPDIR=absent " + endless_run + "--timeline t.vcd").err,
             ContainsSubstring("cannot sort the waveform in absent"));
}

TEST_CASE("a timeline does not replace the trace that is replayed") {
  const Scratch scratch;
  REQUIRE(scratch.run("mkdir ranks").status == 0);
  scratch.write("ranks/0.csv", "op,size\nread,4096\n");
  for (const std::string trace : {"ranks/0.csv", "ranks"}) {
    CHECK_THAT(scratch.run("hcasim run --mode fmr --timeline ranks/0.csv " + trace).err,
               ContainsSubstring("is an input too"));
  }
  CHECK(scratch.read("ranks/0.csv") == "op,size\nread,4096\n");
}

TEST_CASE("a full disk stops the simulation at once, and keeps the older timeline") {
  const std::string name = GENERATE("t.json", "t.vcd", "t.csv");
  const Scratch scratch;
  REQUIRE(scratch.run("mkdir to").status == 0);
  scratch.write("to/" + name, "older");
  const Finished run = scratch.run("ulimit -f 64; " + endless_run + "--timeline to/" + name);
  CHECK(run.status == 2);
  CHECK_THAT(run.err, ContainsSubstring("File too large"));
  CHECK(scratch.run("ls -A to; cat to/*").out == name + "\nolder");
}

TEST_CASE("no timeline replaces an older one until all have been written out") {
  const Scratch scratch;
  scratch.write("t.csv", "older");
  // A waveform is written only after the simulation.
  const Finished run = scratch.run(
      "ln -s /dev/full full.vcd; hcasim run nfs --mode fmr --ios 60 --timeline t.csv --timeline full.vcd");
  CHECK_THAT(run.err, ContainsSubstring("full.vcd: cannot write"));
  CHECK(scratch.read("t.csv") == "older");
}

}  // namespace
}  // namespace hcasim::test

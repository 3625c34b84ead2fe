// No output is half-written, and none destroys another file.

#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {
namespace {

/// A workload of hours, so a test ends only if it is never simulated.
const std::string hours = " --ios 1e10";

/// An input of each kind. `chip.toml` extends `base.toml`, and the table and script name `chip.toml`.
void write_inputs(const Scratch& scratch) {
  scratch.write("base.toml", "extends = 'arbel'\n");
  scratch.write("chip.toml", "extends = 'base.toml'\n");
  scratch.write("load.toml", "extends = 'srp'\n");
  scratch.write("io.csv", "op,size\nread,4096\n");
  scratch.write("table.csv", "config,experiment,phase,value,unit\nchip.toml,NOP,execute,5,us\n");
  scratch.write("steps.hca", "config chip.toml\nsync\n");
}

void check_fails(const Scratch& scratch, const std::string& command, const std::string& cause) {
  const Finished finished = scratch.run(command);
  INFO(command);
  CHECK(finished.status == 2);
  CHECK_THAT(finished.err, ContainsSubstring(cause));
}

TEST_CASE("an output that cannot be written is found before the simulation") {
  const Scratch scratch;
  for (const std::string command : {"timeout 60 hcasim compare", "timeout 60 hcasim run --mode fmr"}) {
    check_fails(scratch, command + hours + " --report missing/r.html", "missing/r.html: cannot write");
    check_fails(scratch, command + hours + " --report r.html >&-", "standard output: cannot write");
    check_fails(scratch, command + hours + " >/dev/full", "standard output: cannot write");
  }
  check_fails(scratch, "timeout 60 hcasim sweep --vary depth=1 --out s >&-" + hours,
              "standard output: cannot write");
  scratch.write("t.csv", "experiment,mode,set,value,unit\nnfs_read,fmr,workload.ios=1e10,1,MB/s\n");
  for (const std::string command : {"bench nfs_read --set workload.ios=1e10 --csv", "check t.csv --junit",
                                    "check t.csv --report", "calibrate t.csv --fit link.latency -o"})
    check_fails(scratch, "timeout 60 hcasim " + command + " missing/out", "missing/out: cannot write");
  CHECK(scratch.run("ls").out == "t.csv\n");
}

TEST_CASE("a full disk is an error that leaves the older file as it was") {
  const Scratch scratch;
  write_inputs(scratch);
  scratch.write("out/old", "precious");
  for (const std::string command : {"compare --ios 5 --modes fmr --report", "run --ios 5 --mode fmr --report",
                                    "bench NOP --csv", "check table.csv --junit", "check table.csv --report",
                                    "calibrate table.csv --fit firmware.NOP.base -o"}) {
    // The limit holds for standard error too, unless that is a pipe.
    const Finished finished =
        scratch.run("(ulimit -f 0; hcasim " + command + " out/old; echo status $?) 2>&1 | cat");
    INFO(command);
    CHECK_THAT(finished.out, ContainsSubstring("out/old: cannot write: File too large\nstatus 2\n"));
    CHECK(scratch.run("ls -A out && cat out/old").out == "old\nprecious");
  }
  // 100 blocks hold a sweep's table, and not its page.
  const std::string sweep = "hcasim sweep --vary depth=1 --modes fmr --ios 5 --out s";
  check_fails(scratch, sweep + " && cp s/report.html whole && ulimit -f 100 && " + sweep,
              "s/report.html: cannot write");
  CHECK(scratch.run("cmp whole s/report.html").status == 0);
  check_fails(scratch, "ulimit -f 1; hcasim list params >list", "standard output: cannot write");
}

TEST_CASE("no output replaces an input, or another output") {
  const Scratch scratch;
  write_inputs(scratch);
  const std::string before = scratch.run("ln -s base.toml link.json && cksum *").out;
  for (const std::string command :
       {"compare io.csv --report ./io.csv", "compare load.toml --report load.toml",
        "compare --config tavor,chip.toml --report base.toml",
        "run --mode fmr --config chip.toml --timeline link.json", "script steps.hca --timeline link.json",
        "bench NOP --config chip.toml --csv base.toml", "check table.csv --report chip.toml",
        "calibrate table.csv --fit link.latency -o base.toml"})
    check_fails(scratch, "hcasim " + command, "is an input too");
  check_fails(scratch, "hcasim check table.csv --junit out --report ./out", "is the file of --junit too");
  check_fails(scratch, "hcasim run --mode fmr --timeline t.json --report t.json", "--timeline");
  CHECK(scratch.run("cksum *").out == before);
  CHECK(scratch.run("hcasim check table.csv --tolerance 100% --junit /dev/null --report /dev/null").status ==
        0);
}

TEST_CASE("the work goes on without standard error, and no remark lands in an output") {
  const Scratch scratch;
  write_inputs(scratch);
  const std::string calibrate = "hcasim calibrate table.csv --fit firmware.NOP.base -o ";
  CHECK(scratch.run(calibrate + "usual && " + calibrate + "closed 2>&- && " + calibrate + "full 2>/dev/full")
            .status == 0);
  CHECK(scratch.read("closed") == scratch.read("usual"));
  CHECK(scratch.read("full") == scratch.read("usual"));
}

}  // namespace
}  // namespace hcasim::test

#include <fmt/core.h>

#include <filesystem>
#include <fstream>

#include "base/text.hpp"
#include "report/trace_output.hpp"
#include "tests/support/catch.hpp"

#include "tests/support/scratch.hpp"
#include "tests/traces/otf2_writing.hpp"
#include "tests/traces/reading.hpp"

// Files made by other programs, and the commands as a user runs them.

namespace hcasim::test {
namespace {

#ifdef HCASIM_HAVE_OTF2
constexpr bool reads_otf2_archives = true;

/// The I/Os of the fixtures, on two ranks.
void write_fixture_events(OTF2_Archive* archive) {
  OTF2_EvtWriter* first = OTF2_Archive_GetEvtWriter(archive, 0);
  OTF2_EvtWriter_MpiRecv(first, nullptr, 1000, 1, 0, 9, 4096);
  OTF2_EvtWriter_MpiIsend(first, nullptr, 3000, 1, 0, 9, 8192, 5);
  OTF2_EvtWriter_MpiIsendComplete(first, nullptr, 3500, 5);
  OTF2_EvtWriter* second = OTF2_Archive_GetEvtWriter(archive, 1);
  OTF2_EvtWriter_MpiIrecvRequest(second, nullptr, 4000, 6);
  OTF2_EvtWriter_MpiIrecv(second, nullptr, 7000, 0, 0, 9, 512, 6);
  for (OTF2_EvtWriter* writer : {first, second}) OTF2_Archive_CloseEvtWriter(archive, writer);
}

void write_fixture_definitions(OTF2_GlobalDefWriter* definitions) {
  OTF2_GlobalDefWriter_WriteClockProperties(definitions, 2000, 0, 7000, OTF2_UNDEFINED_TIMESTAMP);
  OTF2_GlobalDefWriter_WriteString(definitions, 0, "main");
  OTF2_GlobalDefWriter_WriteLocation(definitions, 0, 0, OTF2_LOCATION_TYPE_CPU_THREAD, 3, 0);
  OTF2_GlobalDefWriter_WriteLocation(definitions, 1, 0, OTF2_LOCATION_TYPE_CPU_THREAD, 2, 1);
}
#else
constexpr bool reads_otf2_archives = false;
#endif

}  // namespace

#ifdef HCASIM_HAVE_OTF2
TEST_CASE("an OTF2 archive is read by its anchor or folder, and is an error when cut off") {
  const Scratch scratch;
  write_otf2(scratch.path("run"), write_fixture_events, write_fixture_definitions);
  const TraceInput anchor{.path = scratch.path("run/traces.otf2")};
  check_fixture_totals(summarize_trace(anchor));
  const std::vector<Event> events = events_of({.path = scratch.path("run")});
  REQUIRE(events.size() == 5);
  CHECK((events[1].async && events[2].tag == events[1].tag && events[3].process == 1));
  const std::string part = scratch.path(GENERATE("run/traces/0.evt", "run/traces.def"));
  std::filesystem::resize_file(part, std::filesystem::file_size(part) - GENERATE(4, 12, 30));
  CHECK_THAT(error_of(anchor), ContainsSubstring("cut off"));
}
#else
TEST_CASE("without the OTF2 library, an archive gets advice") {
  CHECK_THAT(error_of_text("\x03\x42OTF2"), ContainsSubstring("otf2-print -A"));
}
#endif

// Hidden, as they are not part of the project: HCASIM_SAMPLES=FOLDER build/bin/traces_tests "[samples]"
TEST_CASE("other people's recordings give the totals that their expected.tsv lists", "[.samples]") {
  const char* named = std::getenv("HCASIM_SAMPLES");
  REQUIRE(named != nullptr);
  const std::string folder = std::string(named) + "/";
  std::ifstream table(folder + "expected.tsv");
  REQUIRE(table.is_open());
  std::string line;
  std::getline(table, line);
  const std::vector<std::string> names = split(line, '\t');
  while (std::getline(table, line)) {
    const std::vector<std::string> row = split(line, '\t');
    if (row[0].ends_with(".otf2") && !reads_otf2_archives) continue;
    const TraceSummary summary = summarize_trace({.path = folder + row[0]});
    const std::string json = replaced(trace_json(row[0], summary), "\"", "");
    for (std::size_t i = 0; i < names.size(); ++i)
      CHECK_THAT(json, ContainsSubstring(fmt::format(" {}: {},", names[i], row.at(i))));
    CHECK(summary.warnings.empty());
  }
}

TEST_CASE("a fresh log from fio has the totals that fio reports") {
  const Scratch scratch;
  REQUIRE(scratch.run("fio --version").status == 0);
  const Finished fio = scratch.run(
      "fio --name=job --ioengine=null --size=4M --rw=randrw --bsrange=4k-64k --write_iolog=log --minimal");
  const std::vector<std::string> report = split(fio.out, ';');
  const TraceSummary summary = summarize_trace({.path = scratch.path("log")});
  // Fields 6 and 47 of the terse report are the KiB read and written.
  CHECK(std::to_string(summary.read_bytes / kib) == report.at(5));
  CHECK(std::to_string(summary.write_bytes / kib) == report.at(46));
}

TEST_CASE("a fresh strace recording has what the program wrote, whatever the options") {
  const Scratch scratch;
  REQUIRE(scratch.run("strace -o probe true").status == 0);
  const std::string options =
      GENERATE("-f -o out", "-f -tt -T -yy -i -o out", "-f -r -C -x -e write=all -o out", "-f 2> out",
               "-f -ttt -T -e raw=read,write -o out", "-ff -ttt -o out/pid");
  INFO(options);
  if (options.starts_with("-ff")) std::filesystem::create_directory(scratch.path("out"));
  const std::string program =
      "dd if=/dev/zero bs=3000 count=7 status=none | dd of=/dev/null bs=3000 iflag=fullblock status=none";
  REQUIRE(scratch.run(fmt::format("strace {} sh -c '{}'", options, program)).status == 0);
  const TraceSummary summary = summarize_trace({.path = scratch.path("out")});
  CHECK(summary.writes == 14);
  CHECK(summary.write_bytes == 14 * 3000);
  CHECK(summary.address_space_events > 0);
  CHECK(summary.has_addresses() == (options.find("raw") != std::string::npos));
}

TEST_CASE("inspect reads standard input and pipes, and leaves no file behind") {
  const Scratch scratch;
  scratch.write("trace", fixture_text("dumpi"));
  std::filesystem::create_directory(scratch.path("spool"));
  for (const std::string command : {"gzip -c trace | TMPDIR=spool hcasim inspect - --json",
                                    "TMPDIR=spool bash -c 'hcasim inspect <(cat trace) --json'"}) {
    CHECK_THAT(scratch.run(command).out,
               ContainsSubstring("\"write_bytes\": 8192,\n  \"span_seconds\": 3.000000000,"));
  }
  CHECK(std::filesystem::is_empty(scratch.path("spool")));
  const Finished endless = scratch.run("yes | hcasim inspect -");
  CHECK(endless.status == 2);
  CHECK_THAT(endless.err, ContainsSubstring("standard input:1: unknown format"));
  CHECK_THAT(scratch.run("yes \"# $(seq -s ' ' 100)\" | timeout 60 hcasim inspect -").err,
             ContainsSubstring("its first 32 MiB hold only comments"));
}

TEST_CASE("inspect shows the shipped sample, and what a trace leaves out") {
  const Scratch scratch;
  CHECK_THAT(scratch.run("hcasim inspect \"$SOURCE/traces/samples/fio-mixed.iolog\"").out,
             ContainsSubstring("I/Os      4000 in 1 stream"));
  scratch.write("trace", fixture_text("liballprof"));
  CHECK_THAT(scratch.run("hcasim inspect trace").out,
             ContainsSubstring("1 collective call (1 barrier)") && ContainsSubstring("2 other MPI calls"));
  CHECK_THAT(scratch.run("hcasim convert trace --from 1s --ios 1 -o part && hcasim inspect part").out,
             ContainsSubstring("Note      left out other MPI calls") &&
                 ContainsSubstring("Writes    1 (100.0%), 8 KiB"));
}

TEST_CASE("a failed convert harms no file") {
  const Scratch scratch;
  scratch.write("good", fixture_text("spc"));
  scratch.write("bad", fixture_text("spc") + "0,1,x,r,9\n");
  CHECK(scratch.run("hcasim convert bad -o good").status == 2);
  CHECK(scratch.run("hcasim convert good -o ./good").status == 2);
  CHECK(scratch.run("hcasim convert - -o good < good").status == 2);
  CHECK(scratch.read("good") == fixture_text("spc"));
}

TEST_CASE("convert replaces none of the files that a trace is merged from") {
  const Scratch scratch;
  std::filesystem::create_directory(scratch.path("ranks"));
  for (const char* name : {"ranks/0", "sda.blktrace.0", "sda.blktrace.1"})
    scratch.write(name, fixture_text("blktrace"));
  for (const std::string words :
       {"ranks -o ranks/0", "sda -o sda.blktrace.0", "sda.blktrace.0 -o sda.blktrace.1"}) {
    CHECK_THAT(scratch.run("hcasim convert " + words).err,
               ContainsSubstring("the trace is read from this file"));
    CHECK(scratch.read(words.substr(words.rfind(' ') + 1)) == fixture_text("blktrace"));
  }
}

TEST_CASE("convert to standard output keeps what others write to the same file") {
  const Scratch scratch;
  scratch.write("in", fixture_text("spc"));
  REQUIRE(scratch.run("hcasim convert in -o alone").status == 0);
  for (const std::string name : {"-", "/dev/stdout", "/dev/fd/1"}) {
    scratch.run("{ echo before; hcasim convert in -o " + name + "; echo after; } > log");
    CHECK(scratch.read("log") == "before\n" + scratch.read("alone") + "after\n");
  }
}

TEST_CASE("convert finds an unwritable path before it reads, and a full disk keeps the older file") {
  const Scratch scratch;
  CHECK_THAT(scratch.run("echo rubbish | hcasim convert - -o absent/out").err,
             ContainsSubstring("absent/out: cannot write"));
  std::filesystem::create_directory(scratch.path("to"));
  scratch.write("to/out", "older");
  const Finished full =
      scratch.run("ulimit -f 8; hcasim convert \"$SOURCE/traces/samples/fio-mixed.iolog\" -o to/out");
  CHECK(full.status == 2);
  CHECK_THAT(full.err, ContainsSubstring("to/out: cannot write: File too large"));
  CHECK(scratch.run("ls -A to; cat to/out").out == "out\nolder");
}

TEST_CASE("a pipe that cannot be copied is an error") {
  const Finished full =
      Scratch().run("ulimit -f 8; cat \"$SOURCE/traces/samples/fio-mixed.iolog\" | hcasim inspect -");
  CHECK(full.status == 2);
  CHECK_THAT(full.err, ContainsSubstring("standard input: cannot keep a copy"));
}

}  // namespace hcasim::test

#include <algorithm>
#include <tuple>

#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"
#include "tests/traces/reading.hpp"
#include "traces/convert.hpp"

namespace hcasim::test {
namespace {

std::vector<EventKind> kinds_of(const std::vector<Event>& events) {
  std::vector<EventKind> kinds(events.size());
  std::transform(events.begin(), events.end(), kinds.begin(), [](const Event& event) { return event.kind; });
  return kinds;
}

std::string without_lines(const std::string& text, std::string_view word) {
  std::string kept;
  for (std::size_t start = 0; start < text.size(); start = text.find('\n', start) + 1) {
    const std::string line = text.substr(start, text.find('\n', start) + 1 - start);
    if (line.find(word) == std::string::npos) kept += line;
  }
  return kept;
}

}  // namespace

TEST_CASE("every format is detected and counts only its reads and writes") {
  for (const TraceFormat& format : trace_formats()) {
    INFO(format.name);
    const TraceSummary summary = summarize_trace({.path = fixture_path(format.name)});
    CHECK(summary.format == format.name);
    // NVMe commands do not say how large their blocks are.
    CHECK(summary.warnings.size() == (format.name == "ftrace-nvme" ? 1 : 0));
    check_fixture_totals(summary);
  }
}

TEST_CASE("a converted trace has the same events and defaults as its source") {
  const Scratch scratch;
  for (const TraceFormat& format : trace_formats()) {
    INFO(format.name);
    const TraceInput source{.path = fixture_path(format.name)};
    OutputFile file(scratch.path("converted"));
    const TraceSummary before = convert_trace(source, file);
    file.commit();
    const TraceSummary after = summarize_trace({.path = file.path()});
    CHECK(events_of({.path = file.path()}) == events_of(source));
    CHECK(std::tie(after.preset, after.pace, after.hash) ==
          std::tie(before.preset, before.pace, before.hash));
  }
}

TEST_CASE("a damaged field is reported with its line, and skipped on request") {
  const auto [format, good, bad, line] = GENERATE(table<std::string, std::string, std::string, int>({
      {"blkparse", "+ 16", "+ 1x6", 5},
      {"fio-iolog2", "8192", "81x92", 6},
      {"fio-iolog3", "write", "wrote", 5},
      {"msr", "Write", "Wrote", 2},
      {"spc", "8192", "-8192", 2},
      {"disksim", "16", "sixteen", 2},
      {"alibaba", "1600000001000001", "1.6E+15", 2},
      {"tencent", "16,1", "16,7", 2},
      {"ftrace-block", "+ 16", "+ x", 6},
      {"ftrace-nvme", "len=15", "len=l5", 3},
      {"biosnoop", "8192", "8l92", 4},
      {"nfsslower", "8192", "8l92", 5},
      {"fio-log", "1, 8192", "7, 8192", 2},
      {"fiu", " W ", " X ", 2},
      {"ftrace-nfs", "8192", "8l92", 3},
      {"ftrace-rpcrdma", "(TO_DEVICE)", "(SIDEWAYS)", 3},
      {"strace", "= 8192", "= lots", 8},
      {"liballprof", ":2048:", ":many:", 4},
      {"dumpi", "datatype=28", "datatype=29", 10},
      {"otf2", "Length: 8192", "Length: ?", 11},
      {"csv", "8KiB", "8 apples", 3},
      {"native", "0+4608", "0+4607", 9},
  }));
  INFO(format);
  const std::string text = replaced(fixture_text(format), good, bad);
  CHECK_THAT(error_of_text(text), ContainsSubstring("trace:" + std::to_string(line) + ": found ") &&
                                      ContainsSubstring("expected"));
  const TraceSummary summary = summary_of_text(text, {.skip_bad_lines = true});
  CHECK(summary.skipped.at("damaged records") == 1);
  CHECK(summary.reads == 2);
  CHECK(summary.writes == 0);
}

TEST_CASE("blkparse falls back to Q, then to C, and says so") {
  const std::string queued = without_lines(fixture_text("blkparse"), " D ");
  CHECK_THAT(summary_of_text(queued).warnings.at(0), ContainsSubstring("Q (queue) events are used"));
  CHECK(summary_of_text(queued).bytes() == 4096);
  const TraceSummary completed = summary_of_text(without_lines(queued, " Q "));
  CHECK_THAT(completed.warnings.at(0), ContainsSubstring("C (complete) events are used"));
  CHECK(completed.bytes() == 4096);
}

TEST_CASE("any per-CPU file of a blktrace recording stands for all of them") {
  const Scratch scratch;
  const std::string records = fixture_text("blktrace");
  constexpr std::size_t write_start = 3 * 48 + 3;
  scratch.write("sda.blktrace.0", records.substr(0, write_start) + records.substr(write_start + 48));
  scratch.write("sda.blktrace.1", "");
  scratch.write("sda.blktrace.10", records.substr(write_start, 48));
  scratch.write("sda.blktrace.txt", "not a part");
  scratch.write("sdb.blktrace.0", records);
  for (const std::string name : {"sda.blktrace.0", "sda.blktrace.10", "sda"}) {
    check_fixture_totals(summarize_trace({.path = scratch.path(name)}));
    CHECK(events_of({.path = scratch.path(name)}).at(1).direction == Direction::write);
  }
}

TEST_CASE("a cut-off blktrace record is a warning, and stray bytes are damage") {
  std::string records = fixture_text("blktrace");
  const TraceSummary cut = summary_of_text(records.substr(0, records.size() - 5));
  CHECK(cut.ios() == 2);
  CHECK_THAT(cut.warnings.at(0), ContainsSubstring("cut off"));
  records.insert(51, "stray");
  CHECK_THAT(error_of_text(records), ContainsSubstring("at byte 51"));
  check_fixture_totals(summary_of_text(records, {.skip_bad_lines = true}));
}

TEST_CASE("DiskSim's whole times are nanoseconds unless the user gives a unit") {
  const std::string text = "1000 0 0 8 1\n4000 0 0 8 1\n";
  CHECK(summary_of_text(text).span == Time::from_us(3));
  CHECK(summary_of_text(text, {.time_unit = Time::from_us(1)}).span == Time::from_us(3000));
}

TEST_CASE("a kernel clock that only counts is not taken for seconds") {
  const std::string text = replaced(fixture_text("ftrace-nfs"), ".000000:", "000:");
  CHECK(summary_of_text(text).span == Time{});
  CHECK_THAT(summary_of_text(text).warnings.at(0), ContainsSubstring("--time-unit"));
  CHECK(summary_of_text(text, {.time_unit = Time::from_us(1)}).span == Time::from_us(3000));
}

TEST_CASE("an RPC/RDMA registration keeps its page offset and number of entries") {
  const std::vector<Event> events = events_of({.path = fixture_path("ftrace-rpcrdma")});
  CHECK(events.at(0).layout == std::vector<LayoutPiece>{{512, 3584}, {0, 512}});
  CHECK(events.at(1).layout == std::vector<LayoutPiece>{{0, 8192}});
}

TEST_CASE("strace gives address-space events in whole pages, and threads share them") {
  using enum EventKind;
  const std::vector<Event> events = events_of({.path = fixture_path("strace")});
  REQUIRE(kinds_of(events) == std::vector{map, wait, io, io, discard, remap, unmap, brk, io});
  CHECK(events[0].size == 8192);
  CHECK(events[1].duration == Time::from_us(3'800'000));
  CHECK(events[2].address == VirtualAddress{0x7f0000000010});
  CHECK(events[2].duration == Time::from_us(20));
  CHECK(!events[3].address);
  CHECK(events[5].new_address == VirtualAddress{0x7f0000200000});
  CHECK(events[5].new_size == 16384);
  CHECK(events[8].stream == 1);
  CHECK(events[8].process == 0);
}

TEST_CASE("fork and execve each give a new address space") {
  const std::string text =
      "1 read(0, \"a\", 1) = 1\n1 clone(child_stack=NULL, flags=SIGCHLD) = 2\n2 read(0, \"a\", 1) = 1\n"
      "2 execve(\"/bin/true\", [\"true\"], NULL) = 0\n2 read(0, \"a\", 1) = 1\n";
  CHECK(summary_of_text(text).processes == 3);
}

TEST_CASE("a call that the program's own output breaks in two is still counted") {
  const TraceSummary summary =
      summary_of_text("read(0, \"\", 1) = 0\nwrite(2, \"no\\nf(x)\\n\", 8no\nf(x)\n) = 8\n");
  CHECK(summary.write_bytes == 8);
  CHECK(summary.warnings.empty());
}

TEST_CASE("liballprof keeps addresses, and a wait names its request") {
  const std::vector<Event> events = events_of({.path = fixture_path("liballprof")});
  REQUIRE(events.size() == 5);
  CHECK(events[0].async);
  CHECK(events[1].address == VirtualAddress{131080});
  CHECK(events[1].duration == Time::from_us(50));
  CHECK(events[2].kind == EventKind::wait);
  CHECK(events[2].tag == events[0].tag);
  CHECK(events[2].duration == Time::from_us(40));
}

TEST_CASE("MPI_Sendrecv is a write and a read that overlap") {
  const std::vector<Event> events =
      events_of_text("MPI_Sendrecv:10:4096:3:2,4,4:1:0:8192:5:11,8,8:1:0:0,0,2:99:17\n");
  REQUIRE(events.size() == 3);
  CHECK((events[0].async && events[0].direction == Direction::read && events[0].size == 40));
  CHECK((events[1].direction == Direction::write && events[1].size == 12));
  CHECK((events[2].tag == events[0].tag && events[2].duration == Time::from_us(7)));
}

TEST_CASE("MPI_Waitall waits for the requests it lists and no others") {
  const std::string list = GENERATE("900;908", "900");
  std::string text;
  for (const std::string request : {"900", "908", "500"})
    text += "MPI_Isend:1:64:1:2,4,4:1:0:0,0,2:" + request + ":2\n";
  CHECK(summary_of_text(text + "MPI_Waitall:3:2:" + list + ":77:4\n").waits == 2);
}

TEST_CASE("DUMPI's MPI_Waitany waits for the request that finished") {
  const std::vector<Event> events = events_of({.path = fixture_path("dumpi")});
  REQUIRE(events.size() == 5);
  CHECK(events[2].tag == events[1].tag);
  CHECK(events[4].tag == events[0].tag);
}

TEST_CASE("the time that an OTF2 receive was blocked is not compute") {
  using enum EventKind;
  const std::vector<Event> events = events_of({.path = fixture_path("otf2")});
  REQUIRE(kinds_of(events) == std::vector{wait, io, io, wait, io, wait});
  CHECK(events[0].duration == Time::from_us(50'000));
  CHECK(events[1].duration == Time::from_us(1'000));
  CHECK((events[2].async && events[3].tag == events[2].tag));
  CHECK(events[4].process == 1);
}

TEST_CASE("a folder of ranks is merged, and each has its own address space") {
  const Scratch scratch;
  for (const std::string name : {"rank-00.txt", "rank-01.txt"})
    scratch.write(name, fixture_text("liballprof"));
  const TraceSummary both = summarize_trace({.path = scratch.path("")});
  CHECK((both.ios() == 6 && both.processes == 2 && both.pace == "dependent"));
  check_fixture_totals(summarize_trace({.path = scratch.path(""), .ranks = {"1"}}));
  scratch.write("stray.csv", fixture_text("msr"));
  CHECK_THAT(error_of({.path = scratch.path("")}), ContainsSubstring("stray.csv: this is msr"));
}

TEST_CASE("the native format holds every field of an event") {
  const TraceInput input{.path = fixture_path("native")};
  const std::vector<Event> events = events_of(input);
  REQUIRE(events.size() == 13);
  CHECK(events[2] == Event{.kind = EventKind::bind,
                           .rights = Access::remote_write,
                           .time = Time::from_us(2),
                           .size = 4096,
                           .address = VirtualAddress{0x10000},
                           .tag = 8,
                           .region = 7});
  CHECK(events[3].duration == Time{2'000'001});
  CHECK(events[4] == Event{.direction = Direction::write,
                           .remap_after = true,
                           .stream = 1,
                           .process = 1,
                           .time = Time::from_seconds(2),
                           .size = 8192,
                           .layout = {{512, 3584}, {0, 4608}}});
  const TraceSummary summary = summarize_trace(input);
  CHECK(summary.notes == std::vector<std::string>{"every kind of event # and every field"});
  CHECK((summary.preset == "mpi" && summary.pace == "dependent" && summary.has_registrations()));
}

TEST_CASE("a native line that lacks something says what") {
  const auto [line, message] = GENERATE(table<std::string, std::string>({
      {"5 a read 1", "a time with its unit"},
      {"0 a map 4096", "no address="},
      {"0 a dereg", "no tag="},
      {"0 a read 1 adress=5", "'adress=5'"},
      {"0 a read 1.5", "a size in bytes"},
      {"0 a read 2 address=0xffffffffffffffff", "past the last address"},
      {"preset ../other.toml", "a preset"},
      {"hcasim-trace 3", "version 1 or 2"},
  }));
  CHECK_THAT(error_of_text("hcasim-trace 1\n" + line + "\n"), ContainsSubstring(message));
}

}  // namespace hcasim::test

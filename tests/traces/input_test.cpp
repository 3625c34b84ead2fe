#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/error.hpp"
#include "base/random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"
#include "tests/traces/reading.hpp"
#include "traces/limits.hpp"

namespace hcasim::test {
namespace {

std::string as_utf16(std::string_view ascii, bool big_endian) {
  std::string wide = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : ascii) wide += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return wide;
}

std::string in_capitals(std::string text) {
  std::transform(text.begin(), text.end(), text.begin(), [](unsigned char c) { return std::toupper(c); });
  return text;
}

/// One DiskSim read of a sector for each nanosecond from `first` to before `end`.
std::string disksim_rows(std::size_t first, std::size_t end) {
  std::string rows;
  for (std::size_t time = first; time < end; ++time) rows += fmt::format("{} 0 0 1 1\n", time);
  return rows;
}

}  // namespace

TEST_CASE("every text format is read however it was saved") {
  for (const TraceFormat& format : trace_formats()) {
    if (format.name == "blktrace") continue;
    const std::string text = fixture_text(format.name);
    const std::string crlf = replaced(text, "\n", "\r\n");
    for (const std::string& saved :
         {crlf, replaced(text, "\n", "\r"), "\xEF\xBB\xBF" + text, as_utf16(crlf, false),
          as_utf16(text, true), as_utf16(text, false).substr(2), "# caf\xE9\n" + text, in_capitals(text),
          replaced("# a remark\n" + text, " ", "\u00A0"), replaced("#  a remark\n" + text, "  ", "\u00A0 "),
          text.substr(0, text.size() - 1), replaced(text, "\n", "\n\n  # a remark\n,,,\n"),
          "Trace of the Tuesday run\n\n" + text + "End of trace\n"}) {
      INFO(format.name << ":\n" << saved);
      const TraceSummary summary = summary_of_text(saved);
      CHECK(summary.format == format.name);
      check_fixture_totals(summary);
    }
  }
}

TEST_CASE("a trace in UTF-8 stays so wherever the sample of its encoding ends") {
  for (const std::string shift : {"", "x"}) {
    const std::string remark =
        "# A remark in plain ASCII, and then: " + shift + replaced(std::string(kib, 'e'), "e", "\u00E9");
    CHECK(summary_of_text(remark + "\ntime_\u00B5s,op,size\n0,r,1\n5,r,1\n").span == Time::from_us(5));
  }
}

TEST_CASE("a lone no-break space stays in a name") {
  const std::string log = "fio version 3 iolog\n1 my\u00A0file read 0 512\n";
  CHECK(summary_of_text(log, {.devices = {"my\u00A0file"}}).read_bytes == 512);
}

TEST_CASE("a compressed trace is read whole, and a cut-off or damaged archive is an error") {
  const std::string tool = GENERATE("gzip", "bzip2", "xz", "zstd");
  const Scratch scratch;
  REQUIRE(scratch.run("command -v " + tool).status == 0);
  scratch.write("a", disksim_rows(0, 10'000));
  scratch.write("b", disksim_rows(10'000, 20'000));
  REQUIRE(scratch.run(fmt::format("{0} -c a > both && {0} -c b >> both", tool)).status == 0);
  std::string archive = scratch.read("both");
  CHECK(summary_of_text(archive).hash == summary_of_text(disksim_rows(0, 20'000)).hash);
  CHECK(summary_of_text(archive + std::string(512, '\0')).ios() == 20'000);  // As a tape pads it.
  for (const std::size_t size : {archive.size() - 1, archive.size() / 4}) {
    CHECK_THAT(error_of_text(archive.substr(0, size), {.skip_bad_lines = true}),
               ContainsSubstring("trace: the archive is cut off or damaged"));
  }
  archive[archive.size() / 4] ^= 0x55;
  CHECK_THAT(error_of_text(archive, {.skip_bad_lines = true}), ContainsSubstring("archive is"));
}

TEST_CASE("archives that were each padded with zeros and then joined are all read") {
  const std::string tool = GENERATE("gzip", "bzip2", "xz");
  const Scratch scratch;
  scratch.write("a", disksim_rows(0, 20));
  scratch.write("b", disksim_rows(20, 40));
  REQUIRE(scratch.run(tool + " a b && truncate -s 1024 a.* b.* && cat a.* b.* > both").status == 0);
  std::string archive = scratch.read("both");
  CHECK(summary_of_text(archive).hash == summary_of_text(disksim_rows(0, 40)).hash);
  archive[1024 + 40] ^= 0x10;
  CHECK_THAT(error_of_text(archive), ContainsSubstring("cut off or damaged"));
}

TEST_CASE("no damaged byte of an archive changes a trace in silence") {
  const std::string tool = GENERATE("gzip", "bzip2", "xz", "zstd", "pzstd");
  const Scratch scratch;
  scratch.write("a", disksim_rows(0, 20));
  scratch.write("b", disksim_rows(20, 40));
  REQUIRE(scratch.run(fmt::format("{0} -c a > both && {0} -c b >> both", tool)).status == 0);
  const std::string archive = scratch.read("both");
  const auto hash = summary_of_text(disksim_rows(0, 40)).hash;
  CHECK(summary_of_text(archive).hash == hash);
  std::size_t refused = 0;
  for (std::size_t place = 0; place < archive.size(); ++place) {
    INFO(tool << ", byte " << place);
    std::string damaged = archive;
    damaged[place] ^= 0x10;
    try {
      const TraceSummary summary = summary_of_text(damaged);
      CHECK(summary.hash == hash);
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK(refused > archive.size() / 2);
}

TEST_CASE("text after a compressed trace is not dropped") {
  const std::string tool = GENERATE("gzip", "bzip2", "xz", "zstd");
  const Scratch scratch;
  scratch.write("a", disksim_rows(0, 20));
  REQUIRE(scratch.run(tool + " -c a > both && cat a >> both").status == 0);
  CHECK_THAT(error_of({.path = scratch.path("both")}), ContainsSubstring("cut off or damaged"));
}

TEST_CASE("a cut-off last record is a warning") {
  const auto [format, end] = GENERATE(table<std::string, std::string>({
      {"msr", "Read,512,51"},
      {"blkparse", "RM 64 +"},
      {"fio-iolog3", "3000020 a read 0"},
      {"strace", "\"x\"..., 10"},
      {"liballprof", "65536:512:1,1"},
      {"csv", "3e3,,R,51"},
      {"native", "4s    a re"},
      {"ftrace-nfs", "offset=4096 cou"},
      {"otf2", "7000  Sender"},
  }));
  INFO(format);
  const std::string text = fixture_text(format);
  const TraceSummary summary = summary_of_text(text.substr(0, text.rfind(end) + end.size()));
  CHECK(summary.ios() == 2);
  CHECK_THAT(summary.warnings.back(), ContainsSubstring("cut off"));
}

TEST_CASE("a DUMPI call that never returns is cut off") {
  const std::string text = fixture_text("dumpi");
  const TraceSummary summary = summary_of_text(text.substr(0, text.find("int count=2\n")));
  CHECK(summary.ios() == 1);
  CHECK_THAT(summary.warnings.at(0),
             ContainsSubstring("cut off") && ContainsSubstring("'mpi_isend' to return"));
}

TEST_CASE("a last number that may have lost digits is pointed out") {
  CHECK_THAT(summary_of_text("fio version 3 iolog\n1 a read 0 40").warnings.at(0),
             ContainsSubstring("may be cut off"));
  CHECK(summary_of_text("0,1,512,r,0.10\n0,1,512,r,0.20").warnings.empty());
}

TEST_CASE("prose is a title or trailer at the ends, and damage in between") {
  const std::string rows = fixture_text("spc");
  const TraceSummary summary = summary_of_text("My trace\n" + rows + "My trace\n" + rows + "6 records\n");
  CHECK(summary.skipped.at("title lines") == 2);
  CHECK(summary.skipped.at("trailer lines") == 1);
  CHECK_THAT(summary.warnings.at(1), ContainsSubstring("trace:9: '6 records'"));
  CHECK_THAT(error_of_text(rows + "disk full\n" + rows), ContainsSubstring("trace:4: found 'disk full'"));
  CHECK_THAT(error_of_text("0,1,x,r,0\n" + rows), ContainsSubstring("trace:1: found 'x'"));
  CHECK_THAT(error_of_text(rows + "0,1,x,r,0\n"), ContainsSubstring("trace:4: found 'x'"));
}

TEST_CASE("an excerpt is read across the mark of what it leaves out, with a warning") {
  for (const TraceFormat& format : trace_formats()) {
    if (format.name == "blktrace") continue;
    for (const std::string mark : {"...", "[... 200 more lines ...]"}) {
      INFO(format.name << ": " << mark);
      std::string text = fixture_text(format.name);
      const std::size_t last_call =
          format.name == "dumpi" ? text.find("MPI_Isend entering") : text.rfind('\n', text.size() - 2) + 1;
      const TraceSummary summary = summary_of_text(text.insert(last_call, mark + "\n"));
      check_fixture_totals(summary);
      CHECK(summary.skipped.at("marks of missing records") == 1);
      CHECK_THAT(summary.warnings.back(), ContainsSubstring("stands for records that are missing"));
    }
  }
}

TEST_CASE("bytes that are no text are refused, and so is a device") {
  Random random(1, "noise");
  std::string noise;
  while (noise.size() < 64 * kib) noise += static_cast<char>(random.below(256));
  CHECK_THAT(error_of_text(noise), ContainsSubstring("it is not text"));
  const Finished device = Scratch().run("hcasim inspect /dev/urandom --format csv");
  CHECK(device.status == 2);
  CHECK_THAT(device.err, ContainsSubstring("/dev/urandom: it is a device"));
}

TEST_CASE("a size may be in TiB") {
  CHECK(events_of_text("hcasim-trace 1\n0 a map 1TiB address=0\n").at(0).size == std::uint64_t{1} << 40);
}

TEST_CASE("an unknown or ambiguous format names the candidates") {
  CHECK_THAT(error_of_text("; A job for fio 3.33: not its log\n[job]\n"),
             ContainsSubstring("unknown format"));
  CHECK_THAT(error_of_text("Dear reader\n"),
             ContainsSubstring("trace:1: unknown format") && ContainsSubstring("blkparse, "));
  const std::string two_layers = fixture_text("ftrace-nfs") + fixture_text("ftrace-rpcrdma");
  CHECK_THAT(error_of_text(two_layers), ContainsSubstring("could be ftrace-nfs or ftrace-rpcrdma"));
  check_fixture_totals(summary_of_text(two_layers, {.format = "ftrace-nfs"}));
  CHECK_THAT(error_of_text(replaced(fixture_text("tencent"), ",", "\t")),
             ContainsSubstring("disksim or tencent"));
  CHECK_THAT(error_of_text("PERFILE2 and so on"), ContainsSubstring("perf script"));
  CHECK_THAT(error_of_text("x", {.format = "disksin"}), ContainsSubstring("did you mean 'disksim'"));
}

TEST_CASE("a trace without I/Os is an error") {
  for (const std::string text :
       {"", "# nothing\n", "fio version 3 iolog\n1 a add\n", "time,op,size\n", "1 0 0 0 1\n"}) {
    CHECK_THAT(error_of_text(text), ContainsSubstring("trace: no I/Os"));
  }
  CHECK_THAT(error_of({.path = "/no/such/trace"}), ContainsSubstring("/no/such/trace: cannot open"));
}

TEST_CASE("line length, I/O size and time each have a limit") {
  CHECK_THAT(error_of_text(disksim_rows(0, 300) + std::string(max_trace_line + 1, '7')),
             ContainsSubstring("trace:301: the line is longer"));
  CHECK(summary_of_text("0,0,4294967296,r,0\n").largest_io == 4 * gib);
  CHECK_THAT(error_of_text("0,0,4294967297,r,0\n"), ContainsSubstring("limit of 4 GiB"));
  CHECK_THAT(error_of_text("0 0 0 36028797018963969 1\n"),
             ContainsSubstring("limit of 4 GiB"));  // 2^64 + 512 bytes.
  CHECK(summary_of_text("0,0,1,r,0\n0,0,1,r,8640000\n").span == max_simulated_time);
  CHECK_THAT(error_of_text("0,0,1,r,0\n0,0,1,r,8640001\n"),
             ContainsSubstring("trace:2") && ContainsSubstring("100 days"));
  CHECK_THAT(error_of_text("0,0,1,r,8000000\n0,0,1,r,0\n0,0,1,r,16000000\n"), ContainsSubstring("100 days"));
}

TEST_CASE("streams, their names, merged files and scatter entries each have a limit") {
  std::string rows;
  for (std::size_t device = 0; device <= max_trace_streams; ++device)
    rows += fmt::format("0 {} 0 1 1\n", device);
  CHECK_THAT(error_of_text(rows), ContainsSubstring("more streams than the limit of 250000"));
  CHECK_THAT(error_of_text("op,size,device\nr,1," + std::string(1025, 'd')), ContainsSubstring("1024 bytes"));
  CHECK_THAT(error_of_text("dd-1 [0] 1.0: xprtrdma_mr_map: nents=4097 512@0x0:0x1 (TO_DEVICE)\n"),
             ContainsSubstring("limit of 4096"));
  CHECK_THAT(error_of_text("hcasim-trace 1\n0 a map 0x200000000000001 address=0\n"),
             ContainsSubstring("limit of 2^57"));

  const Scratch scratch;
  for (std::size_t file = 0; file <= max_trace_files; ++file) scratch.write(std::to_string(file), "");
  CHECK_THAT(error_of({.path = scratch.path("")}), ContainsSubstring("more files than the limit of 1000"));
}

TEST_CASE("an archive that needs too much memory is refused as that, and not as damaged") {
  using namespace std::string_literals;
  // A zstd frame: the magic number, no options, a window of 2^(10 + byte / 8), and a last raw block of 10
  // bytes.
  const auto frame = [](char window) { return "\x28\xB5\x2F\xFD\0"s + window + "\x51\0\0"s + "0 0 0 1 1\n"; };
  CHECK(summary_of_text(frame('\x98')).read_bytes == 512);
  CHECK_THAT(error_of_text(frame('\xA0')), ContainsSubstring("more memory than the limit of 512 MiB"));
}

TEST_CASE("a date that no calendar has is damage") {
  const auto table = [](const std::string& time) {
    return "time,op,size\n2024-03-01 12:00:00,r,1\n" + time + ",r,1\n";
  };
  for (const std::string time :
       {"2024-03-xx 12:00:00", "20x4-03-01 12:00:00", "2024-02-30 12:00:00", "2024-03-01 12:00:00+01:75"}) {
    CHECK_THAT(error_of_text(table(time)), ContainsSubstring("trace:3: found '" + time));
  }
  for (const std::string zone : {"-01:00", "-0100", " -01"})
    CHECK(summary_of_text(table("2024-03-01T12:00:00" + zone)).span == Time::from_seconds(3600));
}

TEST_CASE("records are put in time order, and those of one time keep theirs") {
  const std::vector<Event> events = events_of_text("30 7 0 1 1\n10 8 0 2 1\n30 7 0 3 1\n10 8 0 4 1\n");
  REQUIRE(events.size() == 4);
  CHECK(std::vector{events[0].size, events[1].size, events[2].size, events[3].size} ==
        std::vector<std::uint64_t>{1024, 2048, 512, 1536});
  CHECK((events[0].time == Time{} && events[2].time == Time::from_ns(20)));
  CHECK((events[0].stream == 0 && events[2].stream == 1));
}

TEST_CASE("a record further out of order than the window is replayed late, with a warning") {
  const TraceInput in_nanoseconds{.time_unit = Time::from_ns(1)};
  CHECK(summary_of_text(disksim_rows(1, reorder_window + 1) + disksim_rows(0, 1), in_nanoseconds)
            .warnings.empty());
  const TraceSummary summary =
      summary_of_text(disksim_rows(1, reorder_window + 2) + disksim_rows(0, 1), in_nanoseconds);
  CHECK_THAT(summary.warnings.at(0), ContainsSubstring("trace:32770: 1 I/Os"));
  CHECK(summary.span == Time::from_ns(reorder_window + 1));
}

TEST_CASE("filters keep a device or a process") {
  const auto bytes = [](std::string_view format, TraceInput input) {
    return summary_of_text(fixture_text(format), std::move(input)).bytes();
  };
  CHECK(bytes("blkparse", {.devices = {"8:16"}}) == 8192);
  CHECK(bytes("blkparse", {.processes = {"db writer"}}) == 4608);
  CHECK(bytes("blktrace", {.devices = {"8,0"}, .processes = {"db"}}) == 4608);
  CHECK(bytes("msr", {.devices = {"web_1"}}) == 8192);
  CHECK(bytes("ftrace-block", {.processes = {"690", "my reader"}}) == 4608);
  CHECK(bytes("ftrace-block", {.processes = {"701"}}) == 8192);
  CHECK(bytes("strace", {.processes = {"11"}}) == 512);
  CHECK(bytes("strace", {.devices = {"3"}}) == 4096);
  CHECK(bytes("otf2", {.ranks = {"1"}}) == 512);
  CHECK_THAT(error_of_text(fixture_text("csv"), {.devices = {"sdc"}}),
             ContainsSubstring("--device could be 'sda', 'sdb'"));
  CHECK_THAT(error_of_text(fixture_text("spc"), {.ranks = {"0"}}), ContainsSubstring("name no rank"));
}

TEST_CASE("a window holds its start but not its end, and a limit counts I/Os") {
  const std::string rows = disksim_rows(100, 200);
  CHECK(summary_of_text(rows, {.from = Time::from_ns(10), .to = Time::from_ns(30)}).ios() == 20);
  CHECK(summary_of_text(rows, {.from = Time::from_ns(10), .io_limit = 5}).span == Time::from_ns(4));
}

TEST_CASE("a window keeps the registrations made before it") {
  const std::vector<Event> events =
      events_of({.path = fixture_path("native"), .from = Time::from_us(1'500'000)});
  CHECK((events.at(1).kind == EventKind::reg && events[1].time == Time{}));
  CHECK((events.at(3).size == 8192 && events[3].time == Time::from_us(500'000)));
}

TEST_CASE("the summary gives size classes, the busiest second and buffer reuse") {
  const TraceSummary summary = summary_of_text(
      "time_s,op,size,buffer\n0,r,4096,0x1000\n5,r,4097,0x1000\n5.5,r,4096,0x1000\n6,r,4096,0x2000\n");
  CHECK((summary.size_classes[12] == 3 && summary.size_classes[13] == 1));
  CHECK((summary.busiest_second_ios == 2 && summary.busiest_second_bytes == 8193));
  CHECK(summary.reusing_ios == 1);
  CHECK(summary_of_text("1 0 0 1 1\n").hash != summary_of_text("1 0 0 1 0\n").hash);
}

}  // namespace hcasim::test

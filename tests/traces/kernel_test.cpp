#include <fmt/core.h>

#include <boost/endian/conversion.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"
#include "tests/traces/reading.hpp"

namespace hcasim::test {
namespace {

std::string block_event(std::string_view name, std::string_view rwbs, int sector, int sectors = 8) {
  const std::string bytes = name == "issue" ? fmt::format("{} ", sectors * 512) : "";
  return fmt::format("fio-12 [001] ..... 100.000001: block_rq_{}: 259,0 {} {}() {} + {} none,0,0 [fio]\n",
                     name, rwbs, bytes, sector, sectors);
}

constexpr std::uint64_t blktrace_requeue = 6;
constexpr std::uint64_t blktrace_issue = 7;
constexpr std::uint64_t blktrace_write = 1 << 17;

/// struct blk_io_trace2, for 4096 bytes at sector 8 of device 8,0.
std::string blktrace_8_record(std::uint64_t nanoseconds, std::uint64_t action,
                              boost::endian::order order = boost::endian::order::little) {
  std::string bytes;
  const auto add = [&](auto field) {
    field = boost::endian::conditional_reverse(field, boost::endian::order::native, order);
    bytes.append(reinterpret_cast<const char*>(&field), sizeof field);
  };
  add(std::uint32_t{0x65617408});
  add(std::uint32_t{1});  // sequence
  add(nanoseconds);
  add(std::uint64_t{8});     // sector
  add(std::uint32_t{4096});  // bytes
  add(std::uint32_t{77});    // pid
  add(action);
  add(std::uint32_t{8} << 20);  // device
  add(std::uint32_t{0});        // cpu
  add(std::uint16_t{0});        // error
  add(std::uint16_t{3});        // pdu_len
  return bytes + std::string(12, '\0') + "pdu";
}

}  // namespace

TEST_CASE("of the block layer's newer operations only a zone append carries data") {
  std::string text = block_event("issue", "ZAS", 0, 128);
  for (const char* rwbs : {"WZ", "FWZS", "ZO", "ZC", "ZF", "ZR", "ZRA"})
    text += block_event("issue", rwbs, 4096, 65536);
  const TraceSummary summary = summary_of_text(text);
  CHECK((summary.ios() == 1 && summary.write_bytes == 65536));
  CHECK(summary.skipped.at("writes of zeroes, which carry no data") == 2);
}

TEST_CASE("a request that is issued again after a requeue is one I/O") {
  // Issue, requeue and complete of one request, with another in between; then the number of I/Os.
  const auto [steps, ios] = GENERATE(
      table<std::string, std::uint64_t>({{"DRDRDC", 1}, {"DCD", 2}, {"RDC", 1}, {"DCRDC", 2}, {"DRCD", 2}}));
  INFO(steps);
  std::string ftrace;
  std::string blkparse;
  for (const char step : steps) {
    ftrace += block_event(step == 'D' ? "issue" : step == 'R' ? "requeue" : "complete", "R", 64);
    blkparse += fmt::format("8,0 0 1 0.000001000 700 {} R 64 + 8 [0]\n", step);
    ftrace += block_event("issue", "W", 128);
    blkparse += "8,16 0 1 0.000001000 700 D W 64 + 8 [db]\n";
  }
  for (const std::string& text : {ftrace, blkparse}) {
    const TraceSummary summary = summary_of_text(text);
    CHECK((summary.reads == ios && summary.writes == steps.size()));
  }
}

TEST_CASE("a requeue counts across the files of blktrace's CPUs") {
  const Scratch scratch;
  scratch.write("sda.blktrace.0",
                blktrace_8_record(3, blktrace_issue) + blktrace_8_record(9, blktrace_issue));
  scratch.write("sda.blktrace.1", blktrace_8_record(1, blktrace_issue));
  scratch.write("sda.blktrace.2", blktrace_8_record(2, blktrace_requeue));
  const TraceSummary summary = summarize_trace({.path = scratch.path("sda")});
  CHECK((summary.reads == 2 && summary.span == Time::from_ns(8)));
  CHECK(summary.skipped.at("requests issued again after a requeue") == 1);
}

TEST_CASE("blktrace's version 8 is read in either byte order, with its further categories") {
  const boost::endian::order order = GENERATE(boost::endian::order::little, boost::endian::order::big);
  constexpr std::uint64_t zone_append = std::uint64_t{1} << 32;
  constexpr std::uint64_t write_zeroes = std::uint64_t{1} << 38;
  const std::string records = blktrace_8_record(0, blktrace_issue, order) +
                              blktrace_8_record(500, blktrace_issue | blktrace_write | write_zeroes, order) +
                              blktrace_8_record(2000, blktrace_issue | blktrace_write | zone_append, order);
  const TraceSummary summary = summary_of_text(records, {.devices = {"8,0"}, .processes = {"77"}});
  CHECK((summary.read_bytes == 4096 && summary.write_bytes == 4096 && summary.span == Time::from_us(2)));
  CHECK_THAT(summary_of_text(records.substr(0, records.size() - 10)).warnings.at(0),
             ContainsSubstring("cut off"));
}

TEST_CASE("a counter may follow the CPU or the flags without a blank") {
  const std::string before = GENERATE("[001]", "[001] d..1.", "[001] .....", "[001] ");
  const std::string event = ": block_rq_issue: 8,0 R 4096 () 2048 + 8 [fio]\n";
  const std::string text =
      "fio-12 " + before + "123456789012345" + event + "fio-12 " + before + "123456789912345" + event;
  CHECK(summary_of_text(text, {.time_unit = Time::from_ns(1), .processes = {"fio"}}).span ==
        Time::from_us(900));
}

TEST_CASE("xprtrdma_mr_map is read as older and newer kernels print it") {
  const std::string start = "dd-1 [000] ..... 1.000001: xprtrdma_mr_map: ";
  const std::string text = start + "mr=00000000a1b2c3d4 8192@0x0000000000001200:0x00000503 (FROM_DEVICE)\n" +
                           start + "task:0000015f@00000005 mr.id=4 nents=1 512@0x0:0x00000503 (BIDIR)\n";
  CHECK(events_of_text(text).at(0).layout == std::vector<LayoutPiece>{{512, 3584}, {0, 4096}, {0, 512}});
  CHECK_THAT(summary_of_text(text).warnings.at(0),
             ContainsSubstring("trace:2: mappings without one direction"));
}

TEST_CASE("NVMe commands count blocks of the size given, and give way to the block layer's events") {
  const TraceSummary large =
      summary_of_text(fixture_text("ftrace-nvme"), {.devices = {"nvme0n1"}, .sector_size = 4096});
  CHECK((large.bytes() == 25 * 4096 && large.warnings.empty()));
  CHECK(summary_of_text(fixture_text("ftrace-nvme") + block_event("issue", "R", 0)).format == "ftrace-block");
}

}  // namespace hcasim::test

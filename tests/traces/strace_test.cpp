#include <fmt/core.h>

#include "tests/support/catch.hpp"
#include "tests/traces/reading.hpp"

namespace hcasim::test {
namespace {

std::string printed_iocb(std::string_view opcode, std::string_view rest) {
  return fmt::format("{{aio_data=0, aio_lio_opcode={}, aio_fildes=7</d/a, b>{}}}", opcode, rest);
}

}  // namespace

TEST_CASE("each request that io_submit accepts is an I/O, which io_getevents waits for") {
  const std::string requests =
      printed_iocb("IOCB_CMD_PREAD", ", aio_buf=0x7000, aio_nbytes=4096, aio_offset=0") + ", " +
      printed_iocb("IOCB_CMD_PWRITE",
                   R"(, aio_buf="}, {aio_nbytes=1\"]"..., aio_nbytes=8192, aio_offset=0)") +
      ", " +
      printed_iocb(
          "0x7", ", aio_buf=[{iov_base=0x1000, iov_len=500}, {iov_base=0x2000, iov_len=12}], aio_offset=0") +
      ", " + printed_iocb("IOCB_CMD_FSYNC", "") + ", " +
      printed_iocb("0", ", aio_buf=0x7000, aio_nbytes=999, aio_offset=0");
  const std::string text = "1 1700000000.0 io_submit(0x10, 5, [" + requests +
                           "] <unfinished ...>\n"
                           "2 1700000000.5 getpid() = 1\n"
                           "1 1700000001.0 <... io_submit resumed>) = 4 <1.0>\n"
                           "1 1700000002.0 io_getevents(0x10, 1, 8, [{data=0}, {data=0}], NULL) = 2 <0.25>\n";
  const std::vector<Event> events = events_of_text(text);
  REQUIRE(events.size() == 5);
  CHECK(events[0] == Event{.async = true, .size = 4096, .address = VirtualAddress{0x7000}, .tag = 1});
  CHECK((events[1].direction == Direction::write && events[1].size == 8192 && events[2].size == 512));
  CHECK(events[4] == Event{.kind = EventKind::wait,
                           .time = Time::from_seconds(2),
                           .duration = Time::from_us(250'000),
                           .tag = 2});
  CHECK(summary_of_text(text, {.devices = {"/d/a, b"}}).ios() == 3);
}

TEST_CASE("what strace does not show, or the reader does not replay, is counted and warned of") {
  const auto [call, reason, count] = GENERATE(table<std::string, std::string, std::uint64_t>({
      {"io_submit(0x10, 40, [{pread, fildes=3, buf=0x1000, nbytes=512, offset=0}, ...]) = 40",
       "requests of io_submit that strace did not print", 39},
      {"io_submit(0x10, 0x3, 0x7ffc0000) = 0x3", "requests of io_submit that strace did not print", 3},
      {"io_uring_enter(4, 8, 1, IORING_ENTER_GETEVENTS, NULL, 8) = 8", "calls of io_uring", 1},
      {"sendto(3, \"x\"..., 900, 0, NULL, 0) = 900", "transfers by the send and recv calls", 1},
      {"sendfile(3, 4, NULL, 900) = 900", "transfers by sendfile, splice and copy_file_range", 1},
  }));
  const TraceSummary summary = summary_of_text("read(0, \"a\", 1) = 1\n" + call + "\n");
  CHECK(summary.skipped.at(reason) == count);
  CHECK_THAT(summary.warnings.at(0), ContainsSubstring("trace:2: " + reason));
}

TEST_CASE("a thread shares its creator's memory, however the flags are printed") {
  const auto [call, processes] = GENERATE(table<std::string, std::uint32_t>({
      {"clone(child_stack=0x7f00, flags=0x3d0f00, parent_tid=[2], tls=0x7f00)", 1},
      {"clone3({flags=0x3d0f00, child_tid=0x7f00, exit_signal=0} => {parent_tid=[2]}, 88)", 1},
      {"clone(0x3d0f00, 0x7f00, 0x7f00, 0x7f00, 0x7f00)", 1},
      {"clone(child_stack=NULL, flags=0x1200000|17, child_tidptr=0x7f100)", 2},
      {"clone(0x1200011, 0, 0, 0x7f100, 0)", 2},
  }));
  INFO(call);
  CHECK(summary_of_text("1 read(0, \"a\", 1) = 1\n1 " + call + " = 2\n2 read(0, \"a\", 1) = 1\n").processes ==
        processes);
}

TEST_CASE("--device finds a file's I/Os by path or by descriptor, however -y prints it") {
  const std::string text = R"(openat(AT_FDCWD</d>, "a, b", O_RDONLY) = 10</d/a, b>
read(10</d/a, b>, "x", 1) = 1
read(0xa, 0x7000, 0x2) = 0x2
read(10</d/a, b (deleted)>, "x"..., 4) = 4
read(10</d/a, b>(deleted), "x"..., 8) = 8
close(10</d/a, b>) = 0
read(0xa, 0x7000, 0x10) = 0x10
write(3</dev/sda<block 8:0>>, "x"..., 32) = 32
write(4</d/caf\303\251 \74\76>, "x"..., 64) = 64
write(5<TCP:[10.0.0.1:1->10.0.0.2:2]>, "x"..., 128) = 128
)";
  const auto bytes = [&](const std::string& device) {
    return summary_of_text(text, {.devices = {device}}).bytes();
  };
  CHECK(bytes("/d/a, b") == 15);
  CHECK(bytes("10") == 31);
  CHECK(bytes("/dev/sda") == 32);
  CHECK(bytes("/d/caf\u00E9 <>") == 64);
  CHECK(bytes("TCP:[10.0.0.1:1->10.0.0.2:2]") == 128);
  CHECK_THAT(summary_of_text(text, {.devices = {"/dev/sda"}}).warnings.at(0),
             ContainsSubstring("does not show the path"));
}

TEST_CASE("the duration that -T prints after a descriptor is not its path") {
  const std::string text = R"(openat(AT_FDCWD, "f", O_RDONLY) = 3 <0.000046>
openat(AT_FDCWD</d>, "g", O_RDONLY) = 4</d/g> <0.000050>
read(0x3, 0x7000, 0x2) = 0x2 <0.000010>
read(0x4, 0x7000, 0x8) = 0x8 <0.000010>
)";
  CHECK(summary_of_text(text, {.devices = {"/d/g"}}).bytes() == 8);
  CHECK_THROWS_WITH(summary_of_text(text, {.devices = {"0.000046"}}),
                    ContainsSubstring("--device could be '/d/g', '3'"));
}

}  // namespace hcasim::test

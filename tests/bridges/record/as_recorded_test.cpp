#include <nlohmann/json.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {
namespace {

nlohmann::json replay_as_recorded(const std::string& events, const std::string& options = "") {
  const Scratch scratch;
  scratch.write("t", "hcasim-trace 1\npreset mpi\npace dependent\n" + events);
  const Finished run = scratch.run("hcasim run t --mode as_recorded --json " + options);
  INFO(run.err);
  REQUIRE(run.status == 0);
  nlohmann::json result = nlohmann::json::parse(run.out)["results"][0];
  CHECK(result["failed_ios"] == 0);
  CHECK(result["safety"]["violations"] == 0);
  return result;
}

TEST_CASE("as_recorded makes the program's registrations and no others") {
  const nlohmann::json result = replay_as_recorded(
      "0 a reg 1MiB address=0x100000 tag=1 rights=local_write\n"
      "+1us a read 64KiB address=0x100000\n"
      "+1us a write 64KiB address=0x180000\n"
      "+1us a reg 4KiB address=0x900000 tag=2\n"
      "+1us a dereg tag=1\n"
      "+1us a write 8 address=0x900000\n",
      "--verify");
  CHECK(result["commands"]["SW2HW_MPT"]["count"] == 2);
  CHECK(result["commands"]["HW2SW_MPT"]["count"] == 1);
  CHECK(result["counters"]["fallbacks"] == 0);
  CHECK(result["safety"]["excess_bytes_max"] == (1024 - 64) * 1024);
}

TEST_CASE("as_recorded falls back for an I/O that no region of its process allows") {
  const nlohmann::json result = replay_as_recorded(
      "0 a reg 64KiB address=0x100000 tag=1\n"
      "+1us a write 64KiB address=0x100000\n"
      "+1us a read 64KiB address=0x100000\n"
      "+1us a write 64KiB address=0x100000 process=other\n"
      "+1us a write 128KiB address=0x100000\n"
      "+1us a dereg tag=1\n"
      "+1us a write 64KiB address=0x100000\n");
  CHECK(result["counters"]["fallbacks"] == 4);
}

TEST_CASE("as_recorded prefers a window to the region beneath it") {
  const nlohmann::json result = replay_as_recorded(
      "0 a reg 1MiB address=0x100000 tag=1 rights=local_write,bind\n"
      "+1us a bind 64KiB address=0x110000 tag=2 region=1 rights=remote_write\n"
      "+1us a read 64KiB address=0x110000\n"
      "+1us a bind 68KiB address=0x120000 tag=2 region=1 rights=remote_read\n"
      "+1us a write 64KiB address=0x120000\n"
      "+1us a bind 0 tag=2\n"
      "+1us a dereg tag=1\n",
      "--verify --set workload.connections=2");
  CHECK(result["counters"]["binds"] == 3);
  CHECK(result["counters"]["fallbacks"] == 0);
  CHECK(result["safety"]["excess_bytes_max"] == 4096);
}

TEST_CASE("as_recorded reaches the old pages of a region whose memory was mapped afresh") {
  const std::string stale =
      "0 a reg 64KiB address=0x100000 tag=1\n"
      "+1us a map 64KiB address=0x100000\n";
  const std::string write = "+1us a write 64KiB address=0x100000\n";
  CHECK(replay_as_recorded(stale + write)["safety"]["wrong_page_accesses"] > 0);
  CHECK(replay_as_recorded(stale + "+1us a reg 64KiB address=0x100000 tag=2\n" +
                           write)["safety"]["wrong_page_accesses"] == 0);
}

TEST_CASE("as_recorded survives calls that a real adapter would have refused") {
  const std::string events =
      "0 a dereg tag=9\n"
      "+1us a reg 1024GiB address=0 tag=9\n"
      "+1us a reg 1MiB address=0x100000 tag=1 rights=bind\n"
      "+1us a bind 2MiB address=0x100000 tag=2 region=1 rights=remote_read\n"
      "+1us a bind 64KiB address=0x100000 tag=2 region=1 rights=remote_write\n"
      "+1us a bind 64KiB address=0x100000 tag=2 region=7 rights=remote_read\n"
      "+1us a bind 64KiB address=0x100000 tag=3 region=1 rights=remote_read\n"
      "+1us a write 64KiB address=0x100000 async\n"
      "+5us a dereg tag=1\n"
      "+1us a write 64KiB address=0x100000\n";
  for (const char* pace : {"dependent", "recorded", "max"}) {
    CHECK(replay_as_recorded(events, std::string("--pace ") + pace)["ios"] == 2);
  }
}

}  // namespace
}  // namespace hcasim::test

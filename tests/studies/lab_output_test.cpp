#include <nlohmann/json.hpp>

#include "studies/measurement.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace hcasim::test {
namespace {

/// "LABEL = VALUE" for each row, with the value in microseconds or in 10^6 bytes a second.
std::vector<std::string> lab_rows(const std::string& text) {
  std::vector<std::string> rows;
  for (const Measurement& row : parse_measurements(text, "lab").rows)
    rows.push_back(row.label() + " = " + value_text(row.value * row.unit.factor));
  return rows;
}

std::string perftest_text(const std::string& title, const std::string& settings, const std::string& table) {
  return "-----\n      " + title + "\n Dual-port       : OFF\t\tDevice         : mlx4_0\n" + settings +
         "-----\n local address: LID 0x02 QPN 0x0400 PSN 0x7834ad\n-----\n" + table + "-----\n";
}

std::string bandwidth_table(const std::string& unit) {
  return " #bytes     #iterations    BW peak[" + unit + "]    BW average[" + unit +
         "]   MsgRate[Mpps]\n 65536      5000     12.00    10.00 \t\t   0.000160\n";
}

using LabRows = std::vector<std::string>;

TEST_CASE("perftest's MB is 2^20 bytes, and OSU's is a million") {
  for (const std::string unit : {"MB/sec", "MiB/sec"})
    CHECK(lab_rows(perftest_text("RDMA_Read BW Test", " TX depth : 32\n", bandwidth_table(unit))) ==
          LabRows{"read_bw 64KiB depth 32 = 10.48576"});
  CHECK(lab_rows(perftest_text("RDMA_Write Bidirectional BW Test", "", bandwidth_table("Gb/sec"))) ==
        LabRows{"write_bibw 64KiB depth 128 = 1250"});
  CHECK(lab_rows("# OSU MPI Bandwidth Test v7.1\n# Size      Bandwidth (MB/s)\n# Datatype: MPI_CHAR.\n1024   "
                 "  10.00\n") == LabRows{"mpi_bw 1KiB = 10"});
}

TEST_CASE("a perftest latency is its median, with the run's MTU and inline size") {
  const std::string table =
      " #bytes #iterations    t_min[usec]    t_max[usec]  t_typical[usec]    t_avg[usec]    t_stdev[usec]   "
      "99% percentile[usec]   99.9% percentile[usec] \n"
      "Conflicting CPU frequency values detected: 1200.0 != 2400.0\n 2       1000     1.1   9.0    1.5 \t "
      "1.6 \t0.1\t\t2.0 \t\t9.0\n"
      " 4096    1000     3.1   9.0    3.5 \t 3.6 \t0.1\t\t4.0 \t\t9.0\n";
  CHECK(lab_rows(perftest_text("RDMA_Write Latency Test", " Mtu     : 1024[B]\n Max inline data : 220[B]\n",
                               table)) ==
        LabRows{"write_lat 2B p50 link.mtu=1024B bench.inline=220B = 1.5",
                "write_lat 4KiB p50 link.mtu=1024B bench.inline=220B = 3.5"});
  CHECK(lab_rows(perftest_text(
            "RDMA_Read Latency Test", " Test with events. Using mlx4_0_comp0\n",
            " #bytes   #iterations   t_avg[usec]   tps average\n 8   99999   7.25   137931.03\n")) ==
        LabRows{"read_lat_event 8B = 7.25"});
}

TEST_CASE("perftest's JSON is read with quotes or without, and its unit is told by the message rate") {
  CHECK(lab_rows("{\ntest_info: {\ntest: Send_BW_Test,\nConnection_type: RC,\nTX_depth: 64,\n},\nresults: "
                 "{\nMsgSize: 1048576,\n"
                 "BW_peak: 900.00,\nBW_average: 800.00,\nMsgRate: 0.000800,\n},\n}\n") ==
        LabRows{"send_bw 1MiB depth 64 = 838.8608"});
  CHECK(
      lab_rows(
          R"({"test_info":{"test":"RDMA_Write_BW_Test","TX_depth":64},"results":{"MsgSize":1000,"BW_average":8.00,"MsgRate":1.0}})") ==
      LabRows{"write_bw 1000B depth 64 = 1000"});
}

TEST_CASE("runs may follow each other, and what has no experiment is left out with a warning") {
  const std::string text =
      "$ mpirun -n 2 osu_latency\n# OSU MPI Latency Test v5.6.2\n# Size  Latency (us)\n0  1.10\n1  1.20\n"
      "# OSU MPI Allreduce Latency Test v5.6.2\n4  9.00\n" +
      perftest_text("Send BW Test", " Connection type : UD\t\tUsing SRQ : OFF\n", bandwidth_table("MB/sec")) +
      perftest_text("Send BW Test", " Number of qps   : 4\n", bandwidth_table("Gb/sec"));
  CHECK(lab_rows(text) == LabRows{"mpi_lat 1B = 1.2", "send_bw 64KiB depth 128 = 1250"});
  const std::vector<std::string> warnings = parse_measurements(text, "lab").warnings;
  REQUIRE(warnings.size() == 4);
  CHECK_THAT(warnings[0], ContainsSubstring("lab:4: the result for 0 bytes is left out"));
  CHECK_THAT(warnings[1], ContainsSubstring("Allreduce"));
  CHECK_THAT(warnings[2], ContainsSubstring("lab:9: this 'Send BW Test' is left out"));
  CHECK_THAT(warnings[3], ContainsSubstring("several QPs"));
}

TEST_CASE("lab output may be copied from a terminal's log or a web page") {
  CHECK(lab_rows("\x1B[1;32m# OSU\u00A0MPI Latency Test\x1B[0m\n8\u00A0\u00A0 1.25\x1B[K\n") ==
        LabRows{"mpi_lat 8B = 1.25"});
}

TEST_CASE("lab output that is cut short is refused with its line") {
  const std::string table = bandwidth_table("MB/sec");
  CHECK_THROWS_WITH(lab_rows("Send BW Test\n" + table + " 131072  5000  12.00  1"),
                    ContainsSubstring("lab:4: the line has 4 figures"));
  CHECK_THROWS_WITH(lab_rows(table), ContainsSubstring("lab:1: these results have no title"));
  CHECK_THROWS_WITH(lab_rows("Send BW Test\n"), ContainsSubstring("printed no results"));
  CHECK_THROWS_WITH(lab_rows("# OSU MPI Latency Test\n8 0.00\n"), ContainsSubstring("lab:2: found '0.00'"));
}

TEST_CASE("calibrate fits to perftest's output, without an MTU that the adapter cannot have") {
  const Scratch scratch;
  scratch.write("bw.txt", perftest_text("RDMA_Write BW Test", " Mtu : 4096[B]\n", bandwidth_table("MB/sec")));
  const Finished fit = scratch.run(
      "hcasim calibrate bw.txt --set link.packet_overhead=0B --fit link.rate=50Mbit/s:1Gbit/s -o c.toml");
  CHECK_THAT(fit.err, ContainsSubstring("the run had link.mtu=4096B, which is left out"));
  const nlohmann::json row =
      nlohmann::json::parse(scratch.run("hcasim check bw.txt --config c.toml --json").out).at("rows").at(0);
  CHECK(row.at("unit") == "MiB/s");
  CHECK(row.at("predicted").get<double>() == Approx(10).epsilon(0.01));
}

}  // namespace
}  // namespace hcasim::test

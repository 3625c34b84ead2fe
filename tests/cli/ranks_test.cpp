#include "tests/cli/printed.hpp"

// What compare and run say of an MPI program.

namespace hcasim::test {
namespace {

std::string mpi_header(int ranks) {
  return "hcasim-trace 2\npreset mpi\npace dependent\nranks " + std::to_string(ranks) + "\n";
}

/// Rank 1 computes for 5 ms between a receive and its answer, which rank 0 waits for.
const std::string ping_pong = mpi_header(2) +
                              "0 main write 1MiB process=0 peer=1\n+0 main read 1MiB process=0 peer=1\n"
                              "0 main read 1MiB process=1 peer=0\n+5ms main write 1MiB process=1 peer=0\n";

std::string one_collective(int ranks, const std::string& call) {
  std::string text = mpi_header(ranks);
  for (int rank = 0; rank < ranks; ++rank)
    text += "0 main " + call + " process=" + std::to_string(rank) + "\n";
  return text;
}

TEST_CASE("a program's table leads with its run time in three parts, and has no MB/s") {
  const Scratch scratch;
  scratch.write("t.trace", ping_pong);
  const std::string text =
      words_printed(scratch, "hcasim compare t.trace --modes reg_mr,pin_all --no-ranges --report r.html");
  CHECK_THAT(text, ContainsSubstring("2 ranks, 4 I/Os") && ContainsSubstring("A message counts twice") &&
                       ContainsSubstring("mode run time compute waiting registration CPU us/IO cmds/IO") &&
                       ContainsSubstring("those of the rank that ends last"));
  CHECK_THAT(text, !ContainsSubstring("client") && !ContainsSubstring("server"));
  CHECK(scratch.read("r.html").find("The ranks under pin_all") != std::string::npos);
}

TEST_CASE("a run shows each rank's time") {
  const Scratch scratch;
  scratch.write("t.trace", ping_pong);
  const std::string text =
      words_printed(scratch, "hcasim run t.trace --mode pin_all --ranks-per-node 2 --report r.html");
  CHECK_THAT(text, ContainsSubstring("2 ranks, 2 to a node") && ContainsSubstring(" 2 0 node0 1 "));
  for (const std::string& shown : {text, scratch.read("r.html")})
    CHECK(shown.find("5.0000 ms") != std::string::npos);
}

TEST_CASE("ranks of one node have request tracks of their own") {
  const Scratch scratch;
  scratch.write("t.trace", ping_pong);
  words_printed(scratch, "hcasim run t.trace --mode pin_all --ranks-per-node 2 --timeline t.json");
  CHECK_THAT(scratch.read("t.json"),
             ContainsSubstring("rank 0 request 0") && ContainsSubstring("rank 1 request 0"));
}

TEST_CASE("the CPU time for each I/O includes ranks that make none") {
  const Scratch scratch;
  scratch.write("t.trace", one_collective(3, "barrier") +
                               "+0 main write 1MiB process=0 peer=1\n+0 main read 1MiB process=1 peer=0\n");
  const nlohmann::json result = json_printed(scratch, "hcasim run t.trace --mode reg_mr").at("results").at(0);
  double all_us = 0;  // No node has more than one I/O.
  for (const nlohmann::json& node : result.at("nodes")) all_us += node.at("cpu_us_per_io").get<double>();
  CHECK(result.at("nodes").at(2).at("cpu_us_per_io") > 0);
  CHECK(std::abs(2 * result.at("cpu_us_per_io").get<double>() - all_us) < 1e-3 * all_us);
}

TEST_CASE("notes tell of a warm-up, and of a message that is larger than its receive") {
  const Scratch scratch;
  scratch.write("t.trace", ping_pong);
  scratch.write("large.trace",
                mpi_header(2) + "0 main write 1MiB process=0 peer=1\n0 main read 1KiB process=1 peer=0\n");
  CHECK_THAT(
      words_printed(scratch, "hcasim run t.trace --mode reg_mr --warmup 2"),
      ContainsSubstring("after a warm-up of 2 sends and receives") && !ContainsSubstring("MPI would refuse"));
  CHECK_THAT(words_printed(scratch, "hcasim run large.trace --mode reg_mr"),
             ContainsSubstring("rank 0 sends 1 MiB to a receive of 1 KiB on rank 1"));
}

TEST_CASE("of many ranks, the extremes and the mean are shown") {
  const Scratch scratch;
  scratch.write("t.trace", one_collective(20, "barrier") + "9ms main barrier process=7 members=7\n");
  CHECK_THAT(words_printed(scratch, "hcasim run t.trace --mode reg_mr"),
             ContainsSubstring("7 (last to end)") && ContainsSubstring("7 (most compute)") &&
                 ContainsSubstring("all 20 ranks") && ContainsSubstring("limited by compute"));
}

TEST_CASE("a program of collectives alone is judged by its run time") {
  const Scratch scratch;
  scratch.write("t.trace", one_collective(4, "allreduce 1MiB"));
  const std::string command = "hcasim compare t.trace --modes reg_mr,pin_all --report r.html";
  const nlohmann::json findings = json_printed(scratch, command);
  CHECK(findings["results"][0]["ios"] == 0);
  CHECK(findings["verdicts"][0]["fastest"] == "pin_all");
  CHECK(findings["verdicts"][0]["recommended_safe"] == "reg_mr");
  CHECK_THAT(words_printed(scratch, command), ContainsSubstring("of CPU in all") &&
                                                  !ContainsSubstring("/IO") && !ContainsSubstring("nan") &&
                                                  !ContainsSubstring("As fast"));
  CHECK(scratch.read("r.html").find("Latency distribution") == std::string::npos);
}

TEST_CASE("barriers alone compare no modes") {
  const Scratch scratch;
  scratch.write("t.trace", one_collective(4, "barrier"));
  CHECK_THAT(words_printed(scratch, "hcasim compare t.trace --modes reg_mr,pin_cache"),
             ContainsSubstring("No mode registered a buffer"));
}

TEST_CASE("a result says so when --ios stops the ranks from talking") {
  const Scratch scratch;
  scratch.write("t.trace", ping_pong);
  const std::string command = "hcasim compare t.trace --modes reg_mr,pin_all --no-ranges --ios ";
  CHECK_THAT(words_printed(scratch, command + "1"),
             ContainsSubstring("--ios cuts the trace short") && ContainsSubstring("The ranks do not talk") &&
                 ContainsSubstring("Every mode: the ranks share one node"));
  CHECK_THAT(words_printed(scratch, command + "5"), !ContainsSubstring("do not talk"));
}

}  // namespace
}  // namespace hcasim::test

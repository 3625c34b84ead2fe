#include <set>

#include "tests/bridges/record/recorded.hpp"
#include "tests/traces/pairing_checks.hpp"

#ifdef HCASIM_RECORDS_MPI

namespace hcasim::test {
namespace {

std::string mpirun(int ranks) {
  return fmt::format(
      "mpirun --allow-run-as-root --oversubscribe -np {} --mca pml ob1 --mca btl self,vader --mca "
      "oob_tcp_if_include lo --mca mpi_yield_when_idle 1 ",
      ranks);
}

RankEvents ranks_of(const Recorded& recorded) {
  return RankEvents({.path = recorded.scratch.path("app.trace")});
}

TEST_CASE("MPI calls become I/Os of the size that arrived, and collectives are counted apart") {
  const Recorded recorded(mpirun(2) + "mpi_scenarios calls");
  const std::string expected =
      "w10 r10 r20000#1 w20000#2 wait#1 wait#2 w30#3 r30 wait#3 r40#4 w40 wait#4 r41#5 w41 wait#5 r50#6 w50 "
      "wait#6 ";
  CHECK(recorded.calls(0) == expected);
  CHECK(recorded.calls(1) == expected);
  const RankEvents ranks = ranks_of(recorded);
  ranks.check_all_paired();
  CHECK(ranks.calls(0).ends_with("r50<1/0& w50>1/0 wait allreduce4[0,1] barrier0[0,1]"));

  const std::unique_ptr<EventSource> rank_0 =
      open_trace({.path = recorded.scratch.path("app.trace"), .ranks = {"0"}});
  int reads = 0;
  for (Event event; rank_0->next(event);) {
    if (event.kind == EventKind::io && event.address == recorded.told("in")) ++reads;
  }
  CHECK(reads == 6);
}

TEST_CASE("requests that finish with an error are finished, so later messages keep their sizes") {
  Recorded recorded(mpirun(2) + "mpi_scenarios truncated");
  recorded.keep_only_rank("0");
  CHECK(recorded.calls() == "r20#1 r5#2 wait#1 wait#2 r5#3 wait#3 r5 r60#4 wait#4 ");
}

TEST_CASE("each of many MPI requests gets its wait") {
  const Recorded recorded(mpirun(2) + "mpi_scenarios many_requests");
  CHECK(recorded.ios_of(1).size() == 160);
  CHECK(recorded.of_kind(EventKind::wait).size() == 160);
}

TEST_CASE("a program that frees its buffers defeats a pin cache that is not told") {
  const Recorded recorded(mpirun(2) + "mpi_scenarios reallocate");
  CHECK(recorded.ios_of(256 * kib).size() == 40);
  CHECK(recorded.replay("--mode pin_cache --set pin_cache.coherence=none")["safety"]["wrong_page_accesses"] >
        0);
  CHECK(recorded.replay(
            "--mode pin_cache --set pin_cache.coherence=notify")["safety"]["wrong_page_accesses"] == 0);
}

TEST_CASE("NetPIPE is recorded and replayed") {
  const Recorded recorded(mpirun(2) + "NPopenmpi -a -n 10 -p 0 -l 16384 -u 65536");
  CHECK(recorded.finished.status == 0);
  const std::vector<Event> largest = recorded.ios_of(64 * kib);
  // Three trials of ten round trips, each of two sends and two receives.
  CHECK(largest.size() == 3 * 10 * 4);
  ranks_of(recorded).check_all_paired();
  const nlohmann::json result = recorded.replay("--mode pin_cache");
  CHECK(result["ios"] == recorded.of_kind(EventKind::io).size());
  CHECK(result["failed_ios"] == 0);
}

TEST_CASE("a halo exchange on 8 ranks has a receive for every send, and replays on 8 nodes") {
  const Recorded recorded(mpirun(8) + "halo_exchange");
  // The ranks start with a heat of 0 to 7.
  CHECK(recorded.finished.out == "heat 28.000\n");
  const RankEvents ranks = ranks_of(recorded);
  ranks.check_all_paired();
  const TraceSummary& summary = ranks.summary;
  CHECK(summary.ranks.world_size == 8);
  // Ten rounds, in which each rank sends two rows and two columns.
  CHECK((summary.writes == 8 * 10 * 4 && summary.reads == summary.writes));
  CHECK(summary.write_bytes == 8 * 10 * 2 * (32 * kib + 512));
  CHECK(summary.ranks.collectives ==
        std::map<CollectiveOp, std::uint64_t>{
            {CollectiveOp::barrier, 8}, {CollectiveOp::reduce, 8}, {CollectiveOp::allreduce, 8 * 10}});
  CHECK(summary.ranks.largest_message == 32 * kib);
  // The grid is 4 by 2.
  CHECK(mentions(
      ranks.calls(0),
      "r32768<6/1& r32768<2/0& r512<1/3& r512<1/2& w32768>6/0& w32768>2/1& w512>1/2& w512>1/3& wait"));

  const Finished replay =
      recorded.scratch.run("hcasim compare app.trace --modes reg_mr,pin_cache --verify --json");
  REQUIRE(replay.status == 0);
  const nlohmann::json results = nlohmann::json::parse(replay.out).at("results");
  for (const nlohmann::json& result : results) {
    CHECK(result.at("ios") == summary.ios());
    CHECK(result.at("bytes") == summary.bytes());
    REQUIRE(result.at("nodes").size() == 8);
    for (const nlohmann::json& rank : result.at("ranks")) CHECK(rank.at("collectives") == 12);
  }
  // Each rank registers its two rows in and two rows out: in every round, or only once.
  CHECK(results.at(0).at("counters").at("registrations") == 8 * 10 * 4);
  CHECK(results.at(1).at("counters").at("registrations") <= 8 * 4);
  CHECK(results.at(1).at("ranks").at(0).at("registration_us") <
        results.at(0).at("ranks").at(0).at("registration_us"));
}

TEST_CASE("peers on other communicators become world ranks, and wildcards are resolved") {
  const RankEvents ranks = ranks_of(Recorded(mpirun(4) + "mpi_scenarios communicators"));
  ranks.check_all_paired();
  CHECK(ranks.calls(0) ==
        "r11<2/1& w11>2/1 wait w12>2/2& r12<2/2 w0>2/3& r0<2/3 wait bcast13@2[2,0] w14>1/4& r14<1/4 wait");
  std::set<std::uint64_t> communicators;
  for (const Event& event : ranks.of.at(0)) {
    if (event.peer) communicators.insert(event.match >> 32);
  }
  CHECK(communicators.size() == 3);
}

TEST_CASE("every collective is recorded with the sizes that count on each rank") {
  const Recorded recorded(mpirun(3) + "mpi_scenarios collectives");
  const RankEvents ranks = ranks_of(recorded);
  ranks.check_all_paired();
  CHECK(ranks.calls(1) ==
        "reduce8@1[0,1,2] scan12[0,1,2] exscan16[0,1,2] gather5@1[0,1,2] scatter6@1[0,1,2] "
        "gatherv1,2,3@1[0,1,2] "
        "scatterv1,2,3@1[0,1,2] allgather7[0,1,2] allgatherv1,2,3[0,1,2] alltoall8[0,1,2] "
        "alltoallv1,2,3[0,1,2] "
        "reduce_scatter4,8,12[0,1,2] reduce_scatter_block36[0,1,2] allreduce40[0,1,2]& barrier0[0,1,2]& wait "
        "wait");
  CHECK(mentions(ranks.calls(2), "gatherv3@1[0,1,2] scatterv3@1[0,1,2]"));
  const auto is_collective = [](const Event& event) { return event.kind == EventKind::collective; };
  const Event& first = *std::find_if(ranks.of.at(1).begin(), ranks.of.at(1).end(), is_collective);
  CHECK(first.collective->receive_address == recorded.told("in"));
}

TEST_CASE("the ranks of two jobs in one recording are not paired") {
  const std::string job = mpirun(2) + "mpi_scenarios calls";
  const Recorded recorded(fmt::format("sh -c '{0}; {0}'", job));
  CHECK(mentions(recorded.finished.err,
                 "ranks of several MPI jobs, whose peers and collectives are left out: 4"));
  CHECK(recorded.scratch.read("app.trace").starts_with("hcasim-trace 1"));
}

}  // namespace
}  // namespace hcasim::test

#endif

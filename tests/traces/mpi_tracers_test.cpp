#include <functional>

#include "base/text.hpp"
#include "tests/support/scratch.hpp"
#include "tests/traces/pairing_checks.hpp"
#include "traces/limits.hpp"

// DUMPI and liballprof, which log each rank's calls with their arguments.

namespace hcasim::test {
namespace {

/// Calls are separated by line ends, and written "Send count=1|dest=2". W is the world and INT a datatype.
std::string dumpi_text(const std::string& calls) {
  std::string text;
  int time = 0;
  for (const std::string& call : split(calls, '\n')) {
    if (call.empty()) continue;
    const std::string name = call.substr(0, call.find(' '));
    const std::string stamp = fmt::format(" at walltime {}.0, cputime 0.1 seconds in thread 0.\n", ++time);
    text += fmt::format("MPI_{} entering{}", name, stamp);
    for (std::string argument : split(call.substr(name.size()), '|')) {
      if (argument.ends_with("=W")) argument.replace(argument.size() - 1, 1, "2 (MPI_COMM_WORLD)");
      if (argument.ends_with("=INT")) argument.replace(argument.size() - 3, 3, "9 (MPI_INT)");
      text += fmt::format("int {}\n", argument);
    }
    text += fmt::format("MPI_{} returning{}", name, stamp);
  }
  return text;
}

RankEvents folder_of_ranks(int count, const std::function<std::string(int rank)>& text_of) {
  const Scratch scratch;
  for (int rank = 0; rank < count; ++rank) scratch.write(fmt::format("run-{:04}.txt", rank), text_of(rank));
  return RankEvents({.path = scratch.path("")});
}

RankEvents dumpi_ranks(int count, const std::function<std::string(int rank)>& calls_of) {
  return folder_of_ranks(count, [&](int rank) {
    return dumpi_text(calls_of(rank) + fmt::format("\nComm_size comm=W|size={}", count));
  });
}

std::string dumpi_status(int source, int tag, int cancelled = 0) {
  return fmt::format("{{bytes=4, cancelled={}, source={}, tag={}, error=0}}", cancelled, source, tag);
}

}  // namespace

TEST_CASE("DUMPI's wildcards are resolved from their status, also at the wait") {
  const std::string any = "count=1|datatype=INT|source=-1 (MPI_ANY_SOURCE)|tag=-1 (MPI_ANY_TAG)|comm=W";
  const auto calls = [&](const std::string& statuses) {
    return dumpi_ranks(3, [&](int rank) {
      if (rank > 0)
        return fmt::format(
            "Send count=1|datatype=INT|dest=0|tag={0}|comm=W\nSend count=1|datatype=INT|dest=0|tag=9|comm=W",
            4 + rank);
      return fmt::format(
          "Irecv {0}|request=[2]\nIrecv {0}|request=[3]\nRecv {0}|status=[{1}]\nRecv "
          "{0}|status=[{2}]\nWaitall requests[2]=[3, 2]|statuses[2]={3}",
          any, dumpi_status(1, 9), dumpi_status(2, 9), statuses);
    });
  };
  const RankEvents resolved = calls(fmt::format("[{}, {}]", dumpi_status(1, 5), dumpi_status(2, 6)));
  resolved.check_all_paired();
  CHECK(resolved.calls(0) == "r4<2/6& r4<1/5& r4<1/9 r4<2/9 wait wait");
  const RankEvents ignored = calls("<IGNORED>");
  CHECK(ignored.calls(0) == "r4<?& r4<?& r4<1/9 r4<2/9 wait wait");
  CHECK(ignored.summary.ranks.why_not_talking == "Some I/Os name no peer: 2 of 8.");
}

TEST_CASE("DUMPI's persistent, buffered, empty, cancelled and null messages") {
  const RankEvents trace = dumpi_ranks(2, [](int rank) {
    return fmt::format(R"(Recv_init count=2|datatype=INT|source={0}|tag=1|comm=W|request=[2]
        Send_init count=2|datatype=INT|dest={0}|tag=1|comm=W|request=[3]
        Startall requests[2]=[2, 3]
        Waitall requests[2]=[2, 3]
        Irecv count=9|datatype=INT|source=-1|tag=2|comm=W|request=[4]
        Cancel request=[4]
        Wait request=[4]|status=[{1}]
        Send count=9|datatype=INT|dest=-2|tag=3|comm=W
        Bsend count=0|datatype=INT|dest={0}|tag=4|comm=W
        Recv count=0|datatype=INT|source={0}|tag=4|comm=W
        Sendrecv_replace count=3|datatype=INT|dest={0}|sendtag={2}|source={0}|recvtag={0}|comm=W)",
                       1 - rank, dumpi_status(-1, -1, 1), rank);
  });
  trace.check_all_paired();
  CHECK(trace.calls(0) == "r8<1/1& w8>1/1& wait wait w0>1/4& r0<1/4 r12<1/1& w12>1/0 wait");
  CHECK(trace.summary.ios() == 8);
  CHECK(trace.summary.skipped.at("cancelled receives") == 2);
  CHECK(trace.summary.skipped.at("sends and receives with MPI_PROC_NULL") == 2);
}

TEST_CASE("DUMPI's communicators are followed to world ranks, whatever each rank calls them") {
  const RankEvents trace = dumpi_ranks(6, [](int rank) {
    // The halves are 4,2,0 and 5,3,1, and their first two make a quarter.
    const int in_half = 2 - rank / 2;
    return fmt::format(R"(Comm_split oldcomm=W|color={1}|key=-{0}|newcomm=1{0}
        Sendrecv sendcount=1|sendtype=INT|dest={2}|sendtag=0|recvcount=1|recvtype=INT|source={3}|recvtag=0|comm=1{0}
        Comm_split oldcomm=1{0}|color={4}|key=0|newcomm=20
        Bcast count=2|datatype=INT|root=0|comm=20
        Cart_create oldcomm=W|dims[2]=[2, 3]|newcomm=21
        Cart_sub oldcomm=21|remain_dims[2]=[1, 0]|newcomm=22
        Comm_dup oldcomm=22|newcomm=23
        Allgatherv sendcount=0|sendtype=0 (NULL)|recvcounts[2]=[1, 2]|recvtype=INT|comm=23
        Comm_group comm=W|group=3
        Group_range_incl group=3|ranges[1][3]=[[5, 0, -1]]|newgroup=4
        Group_excl group=4|ranks[1]=[0]|newgroup=5
        Group_union group1=5|group2=3|newgroup=6
        Comm_create oldcomm=W|group=6|newcomm=24
        Barrier comm=24)",
                       rank, rank % 2, (in_half + 1) % 3, (in_half + 2) % 3, in_half / 2);
  });
  trace.check_all_paired();
  CHECK(trace.calls(2) == "r4<4/0& w4>0/0 wait bcast8@4[4,2] allgatherv4,8[2,5] barrier0[4,3,2,1,0,5]");
  CHECK(trace.of.at(2).at(0).match != 0);
}

TEST_CASE("a split whose other ranks are absent gives no peers, and says so") {
  const Scratch scratch;
  const RankEvents trace({.path = scratch.write("trace", dumpi_text(R"(Comm_size comm=W|size=4
      Comm_rank comm=W|rank=3
      Comm_split oldcomm=W|color=0|key=0|newcomm=4
      Send count=1|datatype=INT|dest=0|tag=0|comm=4
      Send count=1|datatype=INT|dest=0|tag=0|comm=W
      Barrier comm=4)"))});
  CHECK(trace.calls(3) == "w4>? w4>0/0");
  CHECK_THAT(trace.summary.skipped.begin()->first,
             ContainsSubstring("collectives whose members or sizes are unknown"));
  CHECK_THAT(trace.summary.ranks.why_not_talking, ContainsSubstring("only 1 of 4 ranks"));
}

TEST_CASE("a receive that stays open too long is replayed as posted, and later ones are still resolved") {
  const Scratch scratch;
  // Files share the allowance.
  constexpr std::size_t files = 500;
  for (std::size_t file = 1; file < files; ++file) scratch.write(fmt::format("empty-{}", file), "");
  const std::string irecv = "Irecv count=1|datatype=INT|source=-1|tag=0|comm=W|request=";
  const std::string wait = fmt::format("Wait status=[{}]|request=", dumpi_status(0, 0));
  const std::string round =
      fmt::format("{}[3]\nSend count=1|datatype=INT|dest=0|tag=0|comm=W\n{}[3]\n", irecv, wait);
  std::string calls = irecv + "[2]\n";
  for (std::size_t i = 0; i < max_held_records / files; ++i) calls += round;
  scratch.write("rank-0", dumpi_text(calls + wait + "[2]"));
  const RankEvents trace({.path = scratch.path("")});
  CHECK(trace.calls(0).starts_with("r4<?& r4<0/0& w4>0/0 wait"));
  CHECK(trace.summary.ranks.ios_with_peer == trace.summary.ios() - 1);
}

TEST_CASE(
    "liballprof gives peers, collectives with their buffers, and communicators that it can tell apart") {
  const RankEvents trace = folder_of_ranks(4, [](int rank) {
    return fmt::format(R"(MPI_Allreduce:1:4096:8192:2:11,8,8:3:0,{0},4:2
MPI_Comm_split:3:0,{0},4:{1}:0:700:4
MPI_Send_init:5:4096:1:2,4,4:{3}:6:3,{2},2:900:6
MPI_Recv_init:5:8192:1:2,4,4:{3}:6:3,{2},2:908:6
MPI_Startall:7:2:900:8
MPI_Waitall:9:2:900:0:10
MPI_Gather:11:4096:3:2,4,4:8192:3:2,4,4:1:3,{2},2:12
MPI_Recv:13:4096:1:2,4,4:-2:0:0,{0},4:0:14
)",
                       rank, rank % 2, rank / 2, 1 - rank / 2);
  });
  trace.check_all_paired();
  CHECK(trace.calls(1) == "allreduce16[0,1,2,3] w4>3/6& r4<3/6& wait wait gather12@3[1,3]");
  const CollectiveCall& allreduce = *trace.of.at(1).at(0).collective;
  CHECK(
      (allreduce.send_address == VirtualAddress{4096} && allreduce.receive_address == VirtualAddress{8192}));
}

TEST_CASE("liballprof guesses neither a wildcard's sender nor which of two like communicators is meant") {
  const RankEvents trace = folder_of_ranks(2, [](int rank) {
    return fmt::format(
        "MPI_Comm_dup:1:0,{0},2:700:2\nMPI_Comm_dup:3:0,{0},2:708:4\nMPI_Send:5:4096:1:2,4,4:{1}:0:4,{0},2:"
        "6\n"
        "MPI_Recv:7:4096:1:2,4,4:-1:0:0,{0},2:0:8\n",
        rank, 1 - rank);
  });
  CHECK_FALSE(trace.summary.ranks.can_talk());
  CHECK(trace.calls(0) == "w4>? r4<?");
}

}  // namespace hcasim::test

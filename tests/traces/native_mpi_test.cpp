#include "tests/support/scratch.hpp"
#include "tests/traces/pairing_checks.hpp"
#include "tests/traces/reading.hpp"
#include "traces/convert.hpp"
#include "traces/limits.hpp"

namespace hcasim::test {
namespace {

const std::string version_2 = "hcasim-trace 2\n";

/// Rank 2 comes first, so that processes and ranks are numbered differently.
const std::string three_ranks = version_2 + R"(ranks 3
0    a write 1KiB peer=0 match=7 process=2 address=0x1000
1us  a read 1KiB peer=2 match=7
2us  a write 0 peer=1 async tag=1
2us  a read 0 peer=0 process=1
3us  a bcast 64KiB root=2 members=2,0 process=2 address=0x2000
3us  a bcast 64KiB root=2 members=2,0 duration=1us
4us  a alltoallv 0,5 receives=0,6 members=0-1 async tag=2 address=0x10 receive_address=0x20
4us  a alltoallv 6,0 receives=5,0 members=0-1 process=01
5us  a gatherv 1,2 root=1 members=0,1 match=3 process=1
5us  a gatherv 1 root=1 members=0,1 match=3
)";

std::string ping_pong_text(int round_trips) {
  std::string text = version_2;
  for (int i = 0; i < round_trips; ++i)
    text +=
        "+1us a write 8 peer=1\n+1us a read 8 peer=0 process=1\n+1us a write 8 peer=0 process=1\n+1us a read "
        "8 peer=1\n";
  return text;
}

std::string converted_text(const Scratch& scratch, const TraceInput& input) {
  OutputFile file(scratch.path("converted"));
  convert_trace(input, file);
  file.commit();
  return scratch.read("converted");
}

}  // namespace

TEST_CASE("version 2 gives peers, matches and collectives, which are counted apart from I/Os") {
  const Scratch scratch;
  const RankEvents trace({.path = scratch.write("trace", three_ranks)});
  trace.check_all_paired();
  CHECK(trace.calls(0) == "r1024<2/7 w0>1/0& bcast65536@2[2,0] alltoallv0,5[0,1]& gatherv1@1[0,1]");
  CHECK(trace.of.at(0).at(3).collective->receive_address == VirtualAddress{0x20});
  CHECK(trace.of.at(0).at(2).collective->id == trace.of.at(2).at(1).collective->id);
  const RanksSummary& ranks = trace.summary.ranks;
  CHECK((trace.summary.ios() == 2 && trace.summary.bytes() == 2 * kib));
  CHECK((ranks.world_size == 3 && ranks.all_collectives() == 6 && ranks.empty_messages == 2));
  CHECK((ranks.processes.at(0).rank == 2U && ranks.processes[0].events == 2));
  CHECK(ranks.pairs == std::vector<std::pair<Rank, Rank>>{{0, 1}, {0, 2}});
  CHECK(ranks.largest_message == 64 * kib);
}

TEST_CASE("convert keeps ranks, and writes version 1 where that is enough") {
  const Scratch scratch;
  const TraceInput source{.path = scratch.write("trace", three_ranks)};
  CHECK(converted_text(scratch, source).starts_with(version_2));
  CHECK(events_of({.path = scratch.path("converted")}) == events_of(source));
  CHECK(summarize_trace({.path = scratch.path("converted")}).hash == summarize_trace(source).hash);
  CHECK(converted_text(scratch, {.path = scratch.write("plain", version_2 + "0 a read 1 process=4\n")})
            .starts_with("hcasim-trace 1\n"));
}

TEST_CASE("processes that claim one rank are not paired, and convert to version 1") {
  const Scratch ranks;
  for (const std::string name : {"0", "1"}) ranks.write(name, fixture_text("liballprof"));
  const TraceInput folder{.path = ranks.path("")};
  CHECK(summarize_trace(folder).ranks.why_not_talking ==
        "The trace holds two processes that are both rank 0.");
  const TraceSummary converted = summary_of_text(converted_text(Scratch(), folder));
  CHECK((converted.ios() == 6 && converted.processes == 2 && converted.ranks.world_size == 0));
}

TEST_CASE("a process that began without a rank gets no peers") {
  const RanksSummary ranks = summary_of_text("hcasim-trace 1\n0 a read 1\n" + version_2 +
                                             "0 a read 1 peer=0\n0 a barrier members=0\n")
                                 .ranks;
  CHECK((ranks.ios_with_peer == 0 && ranks.all_collectives() == 0));
}

TEST_CASE("a bad rank, root, member or size is an error on its line") {
  const auto [line, message] = GENERATE(table<std::string, std::string>({
      {"0 a read 1 peer=4", "found '4', expected a rank from 0 to 3 for the peer"},
      {"0 a read 1 peer=-1", "for the peer"},
      {"0 a read 1 peer=1 process=main", "found 'main', expected a rank from 0 to 3 for the process"},
      {"0 a read 1 match=1", "only a collective or an I/O with peer= takes"},
      {"0 a wait peer=1", "only read and write take"},
      {"0 a read 1 root=1", "found 'root=1'"},
      {"0 a bcast 8", "no root=, which bcast needs"},
      {"0 a bcast root=0", "a size in bytes"},
      {"0 a bcast 8 root=2 members=0,1", "found root 2, expected one of the collective's members"},
      {"0 a bcast 5GiB root=0", "the limit of 4 GiB"},
      {"0 a barrier root=0", "root=, which barrier does not take"},
      {"0 a barrier members=1-3", "found process 0, expected one of"},
      {"0 a barrier members=0-2,1", "rank 1 twice"},
      {"0 a barrier members=2-0", "a rising range"},
      {"0 a barrier members=0-4", "for a member"},
      {"0 a barrier members=", "for a member"},
      {"0 a allgatherv 1,2,3", "one for each of the 4 members"},
      {"0 a allgather 1,2", "one size"},
      {"0 a alltoallv 1,2,3,4", "no receives="},
      {"ranks 5", "4 ranks, as an earlier line says"},
      {"ranks 0", "a number of ranks"},
  }));
  CHECK_THAT(error_of_text(version_2 + "ranks 4\n" + line + "\n"),
             ContainsSubstring("trace:3: ") && ContainsSubstring(message));
}

TEST_CASE("what needs version 2, or the number of ranks, says so") {
  CHECK_THAT(error_of_text("hcasim-trace 1\n0 a read 1 peer=0\n"), ContainsSubstring("'hcasim-trace 2'"));
  CHECK_THAT(error_of_text(version_2 + "0 a barrier\n"), ContainsSubstring("'ranks N'"));
}

TEST_CASE("the summary says why ranks cannot talk") {
  const auto why = [](const std::string& text, TraceInput options = {}) {
    return summary_of_text(text, std::move(options)).ranks.why_not_talking;
  };
  CHECK(why(version_2 + "0 a read 1\n") == "The trace's I/Os name no peer.");
  CHECK(why(three_ranks, {.ranks = {"0"}}) == "The trace holds only 1 of 3 ranks, and lacks ranks 1-2.");
  CHECK(why(three_ranks + "6us a read 1\n") == "Some I/Os name no peer: 1 of 3.");
  CHECK(why(three_ranks + "6us a brk address=1 process=helper\n") ==
        "The trace holds a process that is no MPI rank.");
  CHECK_THAT(why(three_ranks + "6us a barrier\n6us a bcast 8 root=0 process=1\n"),
             ContainsSubstring("rank 0 calls barrier") && ContainsSubstring("rank 1 calls bcast of 8 bytes"));
}

TEST_CASE("a message without its other end is left for the replay to report") {
  const RanksSummary ranks =
      summary_of_text(version_2 + "0 a read 8 peer=1\n0 a read 8 peer=0 process=1\n").ranks;
  CHECK(ranks.can_talk());
  CHECK(ranks.unmatched == 2);
}

TEST_CASE("a part of a trace can talk only if the cut parts no message, even once converted") {
  const Scratch scratch;
  const std::string path = scratch.write("trace", ping_pong_text(5));
  CHECK(summarize_trace({.path = path, .from = Time::from_us(2), .io_limit = 6}).ranks.can_talk());
  // The second has as many sends as receives, but each receive would get the next round's message.
  TraceInput cut = GENERATE(TraceInput{.io_limit = 5}, TraceInput{.from = Time::from_us(1), .io_limit = 4},
                            TraceInput{.to = Time::from_us(3)});
  cut.path = path;
  const std::string why = summarize_trace(cut).ranks.why_not_talking;
  CHECK_THAT(why, ContainsSubstring(" ends of "));
  CHECK(summary_of_text(converted_text(scratch, cut)).ranks.why_not_talking == why);
}

TEST_CASE("a trace of collectives alone is a workload, if all of their ranks are there") {
  const Scratch scratch;
  const std::string rank_0 = version_2 + "ranks 2\n0 a barrier\n";
  CHECK_THAT(error_of_text(rank_0), ContainsSubstring("no I/Os") && ContainsSubstring("lacks rank 1"));
  scratch.write("trace", rank_0 + "0 a barrier process=1\n");
  CHECK_THAT(scratch.run("hcasim inspect trace").out,
             ContainsSubstring("2 collective calls (2 barrier)") && ContainsSubstring("talk to each other"));
  CHECK_THAT(scratch.run("hcasim inspect trace --json").out, ContainsSubstring("\"collectives\": 2,"));
}

TEST_CASE("a file that lists rank after rank comes interleaved, however long the ranks are") {
  std::string text = version_2;
  for (const std::string call : {"write 8 peer=1", "read 8 peer=0 process=1"}) {
    for (std::size_t i = 0; i < reorder_window + 100; ++i)
      text += fmt::format("{} a {}\n", i == 0 ? "0" : "+1us", call);
  }
  const std::vector<Event> events = events_of_text(text);
  std::size_t in_place = 0;
  for (std::size_t i = 0; i < events.size(); ++i) {
    if (events[i].process == i % 2 && events[i].time == Time::from_us(static_cast<std::int64_t>(i / 2)))
      ++in_place;
  }
  CHECK(in_place == 2 * (reorder_window + 100));
}

TEST_CASE("in a folder, lines that name no process belong to the rank in their file's name") {
  const Scratch scratch;
  scratch.write("rank-0.trace", version_2 + "1us a read 8 peer=10\n");
  scratch.write("rank-10.trace", version_2 + "0 a write 8 peer=0\n");
  const RankEvents trace({.path = scratch.path("")});
  trace.check_all_paired();
  CHECK(trace.calls(10) == "w8>0/0");
}

}  // namespace hcasim::test

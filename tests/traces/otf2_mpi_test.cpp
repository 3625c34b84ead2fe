#ifdef HCASIM_HAVE_OTF2
#include <otf2/otf2.h>

#include <array>

#include "tests/support/scratch.hpp"
#include "tests/traces/otf2_writing.hpp"
#include "tests/traces/pairing_checks.hpp"
#include "tests/traces/reading.hpp"

namespace hcasim::test {
namespace {

constexpr std::uint32_t otf2_ranks = 3;
constexpr OTF2_CommRef otf2_world = 0;
constexpr OTF2_CommRef otf2_reversed = 1;

/// With sizes as Score-P counts them.
void write_otf2_rank(OTF2_EvtWriter* writer, std::uint32_t rank) {
  const std::uint32_t next = (rank + 1) % otf2_ranks;
  const std::uint32_t previous = (rank + 2) % otf2_ranks;
  // The receive is posted in the same tick as the send, and completes much later.
  OTF2_EvtWriter_MpiIrecvRequest(writer, nullptr, 10, 1);
  OTF2_EvtWriter_MpiSend(writer, nullptr, 10, 2 - next, otf2_reversed, 5, 100);
  OTF2_EvtWriter_MpiIrecv(writer, nullptr, 50, 2 - previous, otf2_reversed, 5, 100, 1);
  OTF2_EvtWriter_MpiIrecvRequest(writer, nullptr, 55, 2);
  OTF2_EvtWriter_MpiRequestCancelled(writer, nullptr, 56, 2);

  OTF2_EvtWriter_Enter(writer, nullptr, 60, 0);
  OTF2_EvtWriter_MpiSend(writer, nullptr, 60, next, otf2_world, 6, 200);
  OTF2_EvtWriter_MpiRecv(writer, nullptr, 60, previous, otf2_world, 6, 200);
  OTF2_EvtWriter_Leave(writer, nullptr, 61, 0);

  OTF2_TimeStamp now = 70;
  const auto collective = [&](OTF2_CollectiveOp op, OTF2_CommRef comm, std::uint32_t root, std::uint64_t sent,
                              std::uint64_t received) {
    OTF2_EvtWriter_MpiCollectiveBegin(writer, nullptr, now);
    OTF2_EvtWriter_MpiCollectiveEnd(writer, nullptr, now + 5, op, comm, root, sent, received);
    now += 10;
  };
  constexpr std::uint32_t none = OTF2_UNDEFINED_UINT32;
  collective(OTF2_COLLECTIVE_OP_CREATE_HANDLE, otf2_world, none, 0, 0);
  collective(OTF2_COLLECTIVE_OP_BCAST, otf2_reversed, 0, rank == 2 ? 3 * 16 : 0, 16);
  collective(OTF2_COLLECTIVE_OP_GATHERV, otf2_world, 0, 10 * rank, rank == 0 ? 30 : 0);
  collective(OTF2_COLLECTIVE_OP_ALLTOALLV, otf2_world, none, 60 * (rank + 1), 120);
  OTF2_EvtWriter_NonBlockingCollectiveRequest(writer, nullptr, now, 3);
  OTF2_EvtWriter_NonBlockingCollectiveComplete(writer, nullptr, now + 5, OTF2_COLLECTIVE_OP_ALLREDUCE,
                                               otf2_world, none, 3 * 8, 3 * 8, 3);
}

void write_otf2_definitions(OTF2_GlobalDefWriter* writer) {
  OTF2_GlobalDefWriter_WriteClockProperties(writer, 1'000'000, 0, 200, OTF2_UNDEFINED_TIMESTAMP);
  OTF2_GlobalDefWriter_WriteString(writer, 0, "a name, with Tag: 9 <9>");
  OTF2_GlobalDefWriter_WriteSystemTreeNode(writer, 0, 0, 0, OTF2_UNDEFINED_SYSTEM_TREE_NODE);
  OTF2_GlobalDefWriter_WriteRegion(writer, 0, 0, 0, 0, OTF2_REGION_ROLE_POINT2POINT, OTF2_PARADIGM_MPI,
                                   OTF2_REGION_FLAG_NONE, 0, 0, 0);
  for (std::uint32_t rank = 0; rank < otf2_ranks; ++rank) {
    OTF2_GlobalDefWriter_WriteLocationGroup(writer, rank, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, 0,
                                            OTF2_UNDEFINED_LOCATION_GROUP);
    OTF2_GlobalDefWriter_WriteLocation(writer, 10 + rank, 0, OTF2_LOCATION_TYPE_CPU_THREAD, 19, rank);
  }
  const auto group = [&](OTF2_GroupRef id, OTF2_GroupType type,
                         const std::array<std::uint64_t, otf2_ranks>& members) {
    OTF2_GlobalDefWriter_WriteGroup(writer, id, 0, type, OTF2_PARADIGM_MPI, OTF2_GROUP_FLAG_NONE, otf2_ranks,
                                    members.data());
  };
  group(0, OTF2_GROUP_TYPE_COMM_LOCATIONS, {10, 11, 12});
  group(1, OTF2_GROUP_TYPE_COMM_GROUP, {0, 1, 2});
  group(2, OTF2_GROUP_TYPE_COMM_GROUP, {2, 1, 0});
  OTF2_GlobalDefWriter_WriteComm(writer, otf2_world, 0, 1, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
  OTF2_GlobalDefWriter_WriteComm(writer, otf2_reversed, 0, 2, otf2_world, OTF2_COMM_FLAG_NONE);
}

std::string write_otf2_ring(const Scratch& scratch) {
  write_otf2(
      scratch.path("run"),
      [](OTF2_Archive* archive) {
        for (std::uint32_t rank = 0; rank < otf2_ranks; ++rank) {
          OTF2_EvtWriter* writer = OTF2_Archive_GetEvtWriter(archive, 10 + rank);
          write_otf2_rank(writer, rank);
          OTF2_Archive_CloseEvtWriter(archive, writer);
        }
      },
      write_otf2_definitions);
  return scratch.path("run/traces.otf2");
}

}  // namespace

TEST_CASE("OTF2 gives world ranks, receives where they were posted, and collectives that agree") {
  const Scratch scratch;
  const RankEvents trace({.path = write_otf2_ring(scratch)});
  trace.check_all_paired();
  CHECK(trace.calls(0) ==
        "r100<2/5& w100>1/5 wait w200>1/6& r200<2/6 wait bcast16@2[2,1,0] gatherv0,10,20@0[0,1,2] "
        "alltoallv20,20,20[0,1,2] allreduce8[0,1,2]& wait");
  CHECK(trace.of.at(0).at(6).duration == Time::from_us(5));
  CHECK(trace.summary.ranks.world_size == otf2_ranks);
}

TEST_CASE("otf2-print's text gives the same events as its archive, and peers even without definitions") {
  const Scratch scratch;
  const std::string anchor = write_otf2_ring(scratch);
  REQUIRE(scratch.run("otf2-print -A run/traces.otf2 > all && grep -v '^GROUP\\|^COMM' all > part").status ==
          0);
  CHECK(events_of({.path = scratch.path("all")}) == events_of({.path = anchor}));
  const RankEvents part({.path = scratch.path("part")});
  part.check_all_paired();
  CHECK(part.calls(0) == "r100<2/5& w100>1/5 wait w200>1/6& r200<2/6 wait");
}

}  // namespace hcasim::test
#endif

// Runs the scenario that its argument names, on two ranks unless it says otherwise; `time_` scenarios on one.

#include <malloc.h>
#include <mpi.h>

#include <array>
#include <cstring>
#include <vector>

#include "tests/bridges/record/programs/scenarios.hpp"

namespace hcasim::test {
namespace {

std::array<char, 1 << 16> out;
std::array<char, 1 << 16> in;
constexpr int room = in.size();

int rank() {
  int number = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &number);
  return number;
}

void send(int bytes) { MPI_Send(out.data(), bytes, MPI_BYTE, 1 - rank(), 0, MPI_COMM_WORLD); }

MPI_Request begin_receive(int tag = 0) {
  MPI_Request request{};
  MPI_Irecv(in.data(), room, MPI_BYTE, MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &request);
  return request;
}

/// Both ranks do the same, and each kind of call has a size of its own.
void calls() {
  const int peer = 1 - rank();
  if (rank() == 0) tell("in", in.data());
  send(10);
  MPI_Recv(in.data(), room, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

  std::array<MPI_Request, 2> pair{begin_receive()};
  MPI_Isend(out.data(), 2500, MPI_DOUBLE, peer, 0, MPI_COMM_WORLD, &pair[1]);
  MPI_Waitall(2, pair.data(), MPI_STATUSES_IGNORE);

  MPI_Sendrecv(out.data(), 30, MPI_BYTE, peer, 0, in.data(), room, MPI_BYTE, peer, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);

  MPI_Request request{};
  MPI_Recv_init(in.data(), room, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &request);
  for (const int bytes : {40, 41}) {
    MPI_Start(&request);
    send(bytes);
    for (int done = 0; done == 0;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  }
  MPI_Request_free(&request);

  pair = {begin_receive(99), begin_receive()};
  send(50);
  int index = 0;
  MPI_Waitany(2, pair.data(), &index, MPI_STATUS_IGNORE);
  MPI_Cancel(pair.data());
  MPI_Wait(pair.data(), MPI_STATUS_IGNORE);

  MPI_Send(out.data(), 60, MPI_BYTE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
  MPI_Allreduce(out.data(), in.data(), 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  MPI_Barrier(MPI_COMM_WORLD);
}

/// More requests than the recorder keeps on the stack.
void many_requests() {
  std::vector<MPI_Request> requests(80);
  for (int i = 0; i < 40; ++i) {
    MPI_Irecv(&in.at(i), 1, MPI_BYTE, 1 - rank(), 0, MPI_COMM_WORLD, &requests[i]);
    MPI_Isend(&out.at(i), 1, MPI_BYTE, 1 - rank(), 0, MPI_COMM_WORLD, &requests[40 + i]);
  }
  std::vector<int> indices(80);
  for (int done = 0; done != MPI_UNDEFINED;)
    MPI_Waitsome(80, requests.data(), &done, indices.data(), MPI_STATUSES_IGNORE);
}

/// Each message has a new buffer, at the old address and on other pages.
void reallocate() {
  constexpr int bytes = 256 << 10;
  mallopt(M_MMAP_THRESHOLD, bytes / 2);
  for (int round = 0; round < 20; ++round) {
    void* buffer = std::malloc(bytes);
    std::memset(buffer, round, bytes);
    if (rank() == 0) {
      MPI_Send(buffer, bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    } else {
      MPI_Recv(buffer, bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    std::free(buffer);
  }
}

/// On four ranks, which form the halves 2,0 and 3,1.
void communicators() {
  MPI_Comm half{};
  MPI_Comm_split(MPI_COMM_WORLD, rank() % 2, -rank(), &half);
  const int own = 1 - rank() / 2;
  const int other = 1 - own;
  MPI_Comm twin{};
  MPI_Comm_dup(half, &twin);
  MPI_Request request{};
  MPI_Irecv(in.data(), room, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, twin, &request);
  MPI_Send(out.data(), 11, MPI_BYTE, other, 1, twin);
  MPI_Comm_free(&twin);
  MPI_Wait(&request, MPI_STATUS_IGNORE);

  static std::array<char, 1024> attached;
  MPI_Buffer_attach(attached.data(), attached.size());
  MPI_Bsend(out.data(), 12, MPI_BYTE, other, 2, half);
  MPI_Message message{};
  MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, half, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in.data(), room, MPI_BYTE, &message, MPI_STATUS_IGNORE);
  MPI_Sendrecv(nullptr, 0, MPI_BYTE, other, 3, in.data(), room, MPI_BYTE, other, 3, half, MPI_STATUS_IGNORE);
  MPI_Bcast(in.data(), 13, MPI_BYTE, 0, half);

  MPI_Comm bridge{};
  const int other_leader = 3 - rank() % 2;
  MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, other_leader, 0, &bridge);
  MPI_Sendrecv_replace(in.data(), 14, MPI_BYTE, own, 4, MPI_ANY_SOURCE, 4, bridge, MPI_STATUS_IGNORE);
}

/// On three ranks. The arguments that count only on the root are null elsewhere.
void collectives() {
  constexpr int root = 1;
  MPI_Comm world = MPI_COMM_WORLD;
  if (rank() == root) tell("in", in.data());
  const std::array counts{1, 2, 3};
  const std::array places{0, 10, 20};
  const int own = counts.at(rank());
  const std::array own_from_each{own, own, own};
  const int* roots_counts = rank() == root ? counts.data() : nullptr;
  MPI_Datatype roots_type = rank() == root ? MPI_BYTE : MPI_DATATYPE_NULL;
  MPI_Reduce(out.data(), in.data(), 2, MPI_INT, MPI_SUM, root, world);
  MPI_Scan(out.data(), in.data(), 3, MPI_INT, MPI_SUM, world);
  MPI_Exscan(out.data(), in.data(), 4, MPI_INT, MPI_SUM, world);
  MPI_Gather(out.data(), 5, MPI_BYTE, in.data(), 5, roots_type, root, world);
  MPI_Scatter(out.data(), 6, roots_type, in.data(), 6, MPI_BYTE, root, world);
  MPI_Gatherv(out.data(), own, MPI_BYTE, in.data(), roots_counts, places.data(), roots_type, root, world);
  MPI_Scatterv(out.data(), roots_counts, places.data(), roots_type, in.data(), own, MPI_BYTE, root, world);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in.data(), 7, MPI_BYTE, world);
  MPI_Allgatherv(out.data(), own, MPI_BYTE, in.data(), counts.data(), places.data(), MPI_BYTE, world);
  MPI_Alltoall(out.data(), 8, MPI_BYTE, in.data(), 8, MPI_BYTE, world);
  MPI_Alltoallv(out.data(), counts.data(), places.data(), MPI_BYTE, in.data(), own_from_each.data(),
                places.data(), MPI_BYTE, world);
  MPI_Reduce_scatter(out.data(), in.data(), counts.data(), MPI_INT, MPI_SUM, world);
  MPI_Reduce_scatter_block(out.data(), in.data(), 9, MPI_INT, MPI_SUM, world);
  std::array<MPI_Request, 2> requests{};
  MPI_Iallreduce(out.data(), in.data(), 10, MPI_INT, MPI_SUM, world, requests.data());
  MPI_Ibarrier(world, &requests[1]);
  MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
}

/// Each kind of completion meets a message that is too long for its buffer.
void truncated() {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  if (rank() == 1) {
    for (const int bytes : {20, 30, 40, 50, 60}) send(bytes);
    return;
  }
  const auto begin_short_receive = [](MPI_Request* request) {
    MPI_Irecv(in.data(), 5, MPI_BYTE, 1, 0, MPI_COMM_WORLD, request);
  };
  std::array<MPI_Request, 2> pair{begin_receive()};
  begin_short_receive(&pair[1]);
  std::array<MPI_Status, 2> statuses{};
  MPI_Waitall(2, pair.data(), statuses.data());
  begin_short_receive(pair.data());
  MPI_Wait(pair.data(), MPI_STATUS_IGNORE);
  MPI_Recv(in.data(), 5, MPI_BYTE, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  pair[0] = begin_receive();
  MPI_Wait(pair.data(), MPI_STATUS_IGNORE);
}

void time_messages() {
  time_calls(3, [] {
    MPI_Request request = begin_receive();
    MPI_Send(out.data(), 8, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
  });
}

const Scenarios scenarios{{"calls", calls},
                          {"many_requests", many_requests},
                          {"reallocate", reallocate},
                          {"truncated", truncated},
                          {"communicators", communicators},
                          {"collectives", collectives},
                          {"time_messages", time_messages}};

}  // namespace
}  // namespace hcasim::test

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  hcasim::test::scenarios.at(argv[argc - 1])();
  MPI_Finalize();
}

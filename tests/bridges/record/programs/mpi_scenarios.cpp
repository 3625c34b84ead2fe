// Runs the scenario that its argument names, on two ranks; `time_` scenarios on one.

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
                          {"time_messages", time_messages}};

}  // namespace
}  // namespace hcasim::test

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  hcasim::test::scenarios.at(argv[argc - 1])();
  MPI_Finalize();
}

// The MPI calls that move data and are only counted: collectives and one-sided communication.

#include <tuple>

#include "bridges/record/preload/mpi.hpp"

namespace hcasim::record {
namespace {

template <std::size_t Index, typename... Parameters>
std::tuple_element_t<Index, std::tuple<Parameters...>> parameter_of(int (*)(Parameters...));

int counted_call(const Operands& name, auto function, auto... arguments) {
  Call call(Layer::mpi);
  const int error = function(arguments...);
  call.log({.kind = EntryKind::counted, .on = name});
  return error;
}

}  // namespace

// HCASIM_COUNTED(name, N) wraps a function of N parameters, and takes their types from mpi.h.
#define HCASIM_PARAMETER(name, i) decltype(parameter_of<i>(&P##name)) a##i
#define HCASIM_ARGUMENT(name, i) a##i
#define HCASIM_LIST_1(item, name) item(name, 0)
#define HCASIM_LIST_2(item, name) HCASIM_LIST_1(item, name), item(name, 1)
#define HCASIM_LIST_3(item, name) HCASIM_LIST_2(item, name), item(name, 2)
#define HCASIM_LIST_4(item, name) HCASIM_LIST_3(item, name), item(name, 3)
#define HCASIM_LIST_5(item, name) HCASIM_LIST_4(item, name), item(name, 4)
#define HCASIM_LIST_6(item, name) HCASIM_LIST_5(item, name), item(name, 5)
#define HCASIM_LIST_7(item, name) HCASIM_LIST_6(item, name), item(name, 6)
#define HCASIM_LIST_8(item, name) HCASIM_LIST_7(item, name), item(name, 7)
#define HCASIM_LIST_9(item, name) HCASIM_LIST_8(item, name), item(name, 8)
#define HCASIM_LIST_10(item, name) HCASIM_LIST_9(item, name), item(name, 9)
#define HCASIM_LIST_11(item, name) HCASIM_LIST_10(item, name), item(name, 10)
#define HCASIM_LIST_12(item, name) HCASIM_LIST_11(item, name), item(name, 11)
#define HCASIM_LIST_13(item, name) HCASIM_LIST_12(item, name), item(name, 12)
#define HCASIM_COUNTED(name, count)                                                                \
  HCASIM_WRAPPER int name(HCASIM_LIST_##count(HCASIM_PARAMETER, name)) {                           \
    constexpr Operands packed = pack_name(#name);                                                  \
    return counted_call(packed, HCASIM_NEXT(P##name), HCASIM_LIST_##count(HCASIM_ARGUMENT, name)); \
  }

HCASIM_COUNTED(MPI_Barrier, 1)
HCASIM_COUNTED(MPI_Bcast, 5)
HCASIM_COUNTED(MPI_Gather, 8)
HCASIM_COUNTED(MPI_Gatherv, 9)
HCASIM_COUNTED(MPI_Scatter, 8)
HCASIM_COUNTED(MPI_Scatterv, 9)
HCASIM_COUNTED(MPI_Allgather, 7)
HCASIM_COUNTED(MPI_Allgatherv, 8)
HCASIM_COUNTED(MPI_Alltoall, 7)
HCASIM_COUNTED(MPI_Alltoallv, 9)
HCASIM_COUNTED(MPI_Alltoallw, 9)
HCASIM_COUNTED(MPI_Reduce, 7)
HCASIM_COUNTED(MPI_Allreduce, 6)
HCASIM_COUNTED(MPI_Reduce_scatter, 6)
HCASIM_COUNTED(MPI_Reduce_scatter_block, 6)
HCASIM_COUNTED(MPI_Scan, 6)
HCASIM_COUNTED(MPI_Exscan, 6)
HCASIM_COUNTED(MPI_Neighbor_allgather, 7)
HCASIM_COUNTED(MPI_Neighbor_allgatherv, 8)
HCASIM_COUNTED(MPI_Neighbor_alltoall, 7)
HCASIM_COUNTED(MPI_Neighbor_alltoallv, 9)
HCASIM_COUNTED(MPI_Neighbor_alltoallw, 9)

HCASIM_COUNTED(MPI_Ibarrier, 2)
HCASIM_COUNTED(MPI_Ibcast, 6)
HCASIM_COUNTED(MPI_Igather, 9)
HCASIM_COUNTED(MPI_Igatherv, 10)
HCASIM_COUNTED(MPI_Iscatter, 9)
HCASIM_COUNTED(MPI_Iscatterv, 10)
HCASIM_COUNTED(MPI_Iallgather, 8)
HCASIM_COUNTED(MPI_Iallgatherv, 9)
HCASIM_COUNTED(MPI_Ialltoall, 8)
HCASIM_COUNTED(MPI_Ialltoallv, 10)
HCASIM_COUNTED(MPI_Ialltoallw, 10)
HCASIM_COUNTED(MPI_Ireduce, 8)
HCASIM_COUNTED(MPI_Iallreduce, 7)
HCASIM_COUNTED(MPI_Ireduce_scatter, 7)
HCASIM_COUNTED(MPI_Ireduce_scatter_block, 7)
HCASIM_COUNTED(MPI_Iscan, 7)
HCASIM_COUNTED(MPI_Iexscan, 7)
HCASIM_COUNTED(MPI_Ineighbor_allgather, 8)
HCASIM_COUNTED(MPI_Ineighbor_allgatherv, 9)
HCASIM_COUNTED(MPI_Ineighbor_alltoall, 8)
HCASIM_COUNTED(MPI_Ineighbor_alltoallv, 10)
HCASIM_COUNTED(MPI_Ineighbor_alltoallw, 10)

HCASIM_COUNTED(MPI_Put, 8)
HCASIM_COUNTED(MPI_Get, 8)
HCASIM_COUNTED(MPI_Accumulate, 9)
HCASIM_COUNTED(MPI_Get_accumulate, 12)
HCASIM_COUNTED(MPI_Fetch_and_op, 7)
HCASIM_COUNTED(MPI_Compare_and_swap, 7)
HCASIM_COUNTED(MPI_Rput, 9)
HCASIM_COUNTED(MPI_Rget, 9)
HCASIM_COUNTED(MPI_Raccumulate, 10)
HCASIM_COUNTED(MPI_Rget_accumulate, 13)

}  // namespace hcasim::record

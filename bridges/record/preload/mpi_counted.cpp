// The MPI calls that move data and are only counted: neighbourhood collectives and one-sided communication.

#include "bridges/record/preload/mpi_wrapping.hpp"

namespace hcasim::record {
namespace {

int counted_call(const Operands& name, auto function, auto... arguments) {
  Call call(Layer::mpi);
  const int error = function(arguments...);
  call.log({.kind = EntryKind::counted, .on = name});
  return error;
}

}  // namespace

#define HCASIM_COUNTED(name, count)                                                   \
  HCASIM_WRAPPER int name(HCASIM_PARAMETERS(name, count)) {                           \
    constexpr Operands packed = pack_name(#name);                                     \
    return counted_call(packed, HCASIM_NEXT(P##name), HCASIM_ARGUMENTS(name, count)); \
  }

HCASIM_COUNTED(MPI_Neighbor_allgather, 7)
HCASIM_COUNTED(MPI_Neighbor_allgatherv, 8)
HCASIM_COUNTED(MPI_Neighbor_alltoall, 7)
HCASIM_COUNTED(MPI_Neighbor_alltoallv, 9)
HCASIM_COUNTED(MPI_Neighbor_alltoallw, 9)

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

// The MPI calls that make and free communicators.

#include "bridges/record/preload/mpi_wrapping.hpp"

namespace hcasim::record {
namespace {

/// Logs the world rank of each member, and frees the group. Returns how many there are.
int log_group(Call& call, MPI_Group group) {
  MPI_Group world_group{};
  int count = 0;
  HCASIM_NEXT(PMPI_Comm_group)(world_communicator(), &world_group);
  HCASIM_NEXT(PMPI_Group_size)(group, &count);
  log_list(call, count, [&](int member) {
    int rank = MPI_UNDEFINED;
    HCASIM_NEXT(PMPI_Group_translate_ranks)(group, 1, &member, world_group, &rank);
    return rank == MPI_UNDEFINED ? foreign_rank : static_cast<std::uint64_t>(rank);
  });
  HCASIM_NEXT(PMPI_Group_free)(&world_group);
  HCASIM_NEXT(PMPI_Group_free)(&group);
  return count;
}

/// `like` has the same members as `made`, and may be asked for them.
void log_communicator(Call& call, MPI_Comm made, MPI_Comm like, std::uint64_t parent) {
  MPI_Group group{};
  HCASIM_NEXT(PMPI_Comm_group)(like, &group);
  const int local_members = log_group(call, group);
  if (is_intercommunicator(like)) {
    HCASIM_NEXT(PMPI_Comm_remote_group)(like, &group);
    log_group(call, group);
  }
  call.log({.kind = EntryKind::communicator,
            .number = static_cast<std::uint32_t>(local_members),
            .on = {.handle = as_number(made), .queue = parent}});
}

/// The first argument is the parent, and the last is where the new communicator goes.
int logged_making(auto function, auto... arguments) {
  const std::tuple all{arguments...};
  Call call(Layer::mpi);
  const int error = function(arguments...);
  const MPI_Comm* made = std::get<sizeof...(arguments) - 1>(all);
  if (error == MPI_SUCCESS && *made != null_communicator())
    log_communicator(call, *made, *made, as_number(std::get<0>(all)));
  return error;
}

}  // namespace

#define HCASIM_MAKES_COMMUNICATOR(name, count)                                 \
  HCASIM_WRAPPER int name(HCASIM_PARAMETERS(name, count)) {                    \
    return logged_making(HCASIM_NEXT(P##name), HCASIM_ARGUMENTS(name, count)); \
  }

HCASIM_MAKES_COMMUNICATOR(MPI_Comm_dup, 2)
HCASIM_MAKES_COMMUNICATOR(MPI_Comm_dup_with_info, 3)
HCASIM_MAKES_COMMUNICATOR(MPI_Comm_split, 4)
HCASIM_MAKES_COMMUNICATOR(MPI_Comm_split_type, 5)
HCASIM_MAKES_COMMUNICATOR(MPI_Comm_create, 3)
HCASIM_MAKES_COMMUNICATOR(MPI_Comm_create_group, 4)
HCASIM_MAKES_COMMUNICATOR(MPI_Cart_create, 6)
HCASIM_MAKES_COMMUNICATOR(MPI_Cart_sub, 3)
HCASIM_MAKES_COMMUNICATOR(MPI_Graph_create, 6)
HCASIM_MAKES_COMMUNICATOR(MPI_Dist_graph_create, 9)
HCASIM_MAKES_COMMUNICATOR(MPI_Dist_graph_create_adjacent, 10)
HCASIM_MAKES_COMMUNICATOR(MPI_Intercomm_create, 6)
HCASIM_MAKES_COMMUNICATOR(MPI_Intercomm_merge, 3)

HCASIM_WRAPPER int MPI_Comm_idup(MPI_Comm parent, MPI_Comm* made, MPI_Request* request) {
  Call call(Layer::mpi);
  const int error = HCASIM_NEXT(PMPI_Comm_idup)(parent, made, request);
  if (error == MPI_SUCCESS) log_communicator(call, *made, parent, as_number(parent));
  return error;
}

HCASIM_WRAPPER int MPI_Comm_free(MPI_Comm* comm) {
  const std::uint64_t handle = comm == nullptr ? 0 : as_number(*comm);
  Call call(Layer::mpi);
  const int error = HCASIM_NEXT(PMPI_Comm_free)(comm);
  if (error == MPI_SUCCESS) call.log({.kind = EntryKind::free_communicator, .on = {.handle = handle}});
  return error;
}

}  // namespace hcasim::record

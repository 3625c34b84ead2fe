#include "bridges/record/preload/mpi.hpp"

#include <dlfcn.h>
#include <unistd.h>

namespace hcasim::record {
namespace {

/// A program may hold its own copy of a library's variable, and that is the one that counts.
void* find_variable(const char* name) {
  void* variable = dlsym(RTLD_DEFAULT, name);
  return variable != nullptr ? variable : find_in_later_library(name);
}

#ifdef OPEN_MPI
// Open MPI's constants are addresses in its library, which this one must not be linked to.
constexpr bool built_for_open_mpi = true;
#define HCASIM_MPI_CONSTANT(Type, open_mpi_name, name) \
  cached_function<Type, &find_variable>([] { return #open_mpi_name; })
#else
constexpr bool built_for_open_mpi = false;
#define HCASIM_MPI_CONSTANT(Type, open_mpi_name, name) name
#endif

MPI_Comm self_communicator() { return HCASIM_MPI_CONSTANT(MPI_Comm, ompi_mpi_comm_self, MPI_COMM_SELF); }
MPI_Datatype byte_type() { return HCASIM_MPI_CONSTANT(MPI_Datatype, ompi_mpi_byte, MPI_BYTE); }

int logged_init(auto function, auto... arguments) {
  // Handles and statuses differ in size between Open MPI and the MPICH family.
  if ((find_variable("ompi_mpi_comm_world") != nullptr) != built_for_open_mpi) {
    complain("this program uses another MPI library than hcasim was built with; build hcasim again with ",
             "-DMPI_C_COMPILER= and the program's mpicc");
    _exit(2);
  }
  Call call(Layer::mpi);
  const int error = function(arguments...);
  if (error != MPI_SUCCESS) return error;
  int rank = 0;
  int size = 0;
  HCASIM_NEXT(PMPI_Comm_rank)(world_communicator(), &rank);
  HCASIM_NEXT(PMPI_Comm_size)(world_communicator(), &size);
  call.log({.kind = EntryKind::rank,
            .number = static_cast<std::uint32_t>(rank),
            .on = {.size = static_cast<std::uint64_t>(size),
                   .handle = as_number(world_communicator()),
                   .other = as_number(self_communicator())}});
  return error;
}

}  // namespace

MPI_Comm world_communicator() { return HCASIM_MPI_CONSTANT(MPI_Comm, ompi_mpi_comm_world, MPI_COMM_WORLD); }
MPI_Comm null_communicator() { return HCASIM_MPI_CONSTANT(MPI_Comm, ompi_mpi_comm_null, MPI_COMM_NULL); }

int error_class(int error) {
  if (error != MPI_SUCCESS) HCASIM_NEXT(PMPI_Error_class)(error, &error);
  return error;
}

std::uint64_t received_bytes(const MPI_Status& status) {
  MPI_Count bytes = 0;
  HCASIM_NEXT(PMPI_Get_elements_x)(&status, byte_type(), &bytes);
  return std::max<MPI_Count>(bytes, 0);
}

LogEntry finished(MPI_Request request, const MPI_Status& status) {
  int cancelled = 0;
  HCASIM_NEXT(PMPI_Test_cancelled)(&status, &cancelled);
  return {
      .kind = cancelled != 0 ? EntryKind::cancelled : EntryKind::finish,
      .number = logged_peer(status.MPI_SOURCE),
      .on = {
          .size = received_bytes(status), .handle = as_number(request), .other = as_number(status.MPI_TAG)}};
}

HCASIM_WRAPPER int MPI_Init(int* count, char*** words) {
  return logged_init(HCASIM_NEXT(PMPI_Init), count, words);
}

HCASIM_WRAPPER int MPI_Init_thread(int* count, char*** words, int required, int* provided) {
  return logged_init(HCASIM_NEXT(PMPI_Init_thread), count, words, required, provided);
}

}  // namespace hcasim::record
